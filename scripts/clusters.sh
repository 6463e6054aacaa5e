# shellcheck shell=bash disable=SC2154
# The clusters that scripts/with-servers can start. It sources this.

on_node() { mariadb --no-defaults -h 127.0.0.1 -P "${ports[$1]}" -u root -Ne "$2"; }

# serve_node NUMBER PROGRAM [FLAG...]
serve_node() {
  "${unprivileged[@]}" env TMPDIR="$data" "$2" --no-defaults --datadir="$data/node$1" --socket="$data/node$1.sock" \
    --bind-address=127.0.0.1 --port="${ports[$1]}" --character-set-server=utf8mb4 \
    --innodb-flush-log-at-trx-commit=0 "${flags[@]}" "${@:3}" &>>"$data/node$1.log" &
  servers+=($!) nodes+=($!)
}

choose_ports() {
  read -ra ports < <(python3 -c 'import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(12)]
print(*(each.getsockname()[1] for each in held))')
}

name_nodes() {
  local urls
  urls=$(printf ',mysql://root@127.0.0.1:%s' "${ports[@]:0:3}")
  export VARVE_TEST_CLUSTER_URLS=${urls#,} VARVE_TEST_CLUSTER_PIDS="${nodes[*]}"
}

is_synced() { [[ $(on_node "$1" "SHOW STATUS LIKE 'wsrep_local_state_comment'") == *Synced ]]; }

start_galera() {
  install_packages mariadb-server galera-4 lsof rsync
  choose_ports
  "${unprivileged[@]}" env TMPDIR="$data" mariadb-install-db --no-defaults --datadir="$data/node0" --skip-test-db \
    --innodb-log-file-size=8M --auth-root-authentication-method=normal &>"$data/node0.log" || give_up node0
  local n first=(--wsrep-new-cluster) peers
  # The first node fills these.
  "${unprivileged[@]}" mkdir node1 node2
  peers=$(printf ',127.0.0.1:%s' "${ports[@]:3:3}")
  for n in 0 1 2; do
    serve_node $n /usr/sbin/mariadbd --innodb-log-file-size=8M --binlog-format=ROW --innodb-autoinc-lock-mode=2 \
      --wsrep-on=ON --wsrep-provider=/usr/lib/galera/libgalera_smm.so --wsrep-cluster-name="${data##*/}" \
      --wsrep-cluster-address="gcomm://${peers#,}" --wsrep-node-address="127.0.0.1:${ports[n + 3]}" \
      --wsrep-provider-options="gmcast.listen_addr=tcp://127.0.0.1:${ports[n + 3]};ist.recv_bind=127.0.0.1;\
ist.recv_addr=127.0.0.1:${ports[n + 6]};gcache.size=16M" \
      --wsrep-node-name="node$n" --wsrep-sst-receive-address="127.0.0.1:${ports[n + 9]}" "${first[@]}"
    first=()
    await "node$n" is_synced $n
  done
  await node0 is_synced 0
  name_nodes
}

is_online() {
  [[ $(on_node "$1" "SELECT count(*) FROM performance_schema.replication_group_members
    WHERE member_state = 'ONLINE'") == 3 ]]
}

start_group() {
  choose_ports
  local n mysqld=$tools/mysql/bin/mysqld name
  name=$(</proc/sys/kernel/random/uuid)
  # The programs may be in a folder that only this user can enter.
  local unprivileged=(env --chdir="$data")
  "$mysqld" --no-defaults --user="$(id -un)" --initialize-insecure --datadir="$data/node0" &>"$data/node0.log" ||
    give_up node0
  rm "$data/node0/auto.cnf"
  for n in 1 2; do cp -a "$data/node0" "$data/node$n"; done
  for n in 0 1 2; do
    serve_node $n "$mysqld" --user="$(id -un)" --mysqlx=OFF --sync-binlog=0 --server-id=$((n + 1)) --gtid-mode=ON \
      --enforce-gtid-consistency=ON --report-host=127.0.0.1 --plugin-load-add=group_replication.so \
      --group-replication-group-name="$name" --group-replication-start-on-boot=OFF \
      --group-replication-local-address="127.0.0.1:${ports[n + 3]}" --group-replication-ip-allowlist=127.0.0.1 \
      --group-replication-group-seeds="127.0.0.1:${ports[3]}" --group-replication-single-primary-mode=OFF \
      --group-replication-recovery-get-public-key=ON
    await "node$n" on_node $n 'SELECT 1'
  done
  on_node 0 "SET GLOBAL group_replication_bootstrap_group = ON; START GROUP_REPLICATION USER = 'root';
    SET GLOBAL group_replication_bootstrap_group = OFF"
  for n in 1 2; do on_node $n "START GROUP_REPLICATION USER = 'root'"; done
  for n in 0 1 2; do await "node$n" is_online $n; done
  name_nodes
}
