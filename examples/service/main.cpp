// A service that brings its database up to date before it starts work. Many copies may start at once.
//   service [PROJECT_FOLDER]

#include <varve/migrate.hpp>

#include <cstdio>
#include <cstdlib>

namespace {

class Log : public varve::Observer {
 public:
  void warn(const varve::Diagnostic& warning) override {
    std::fprintf(stderr, "%s\n", varve::to_string(warning).c_str());
  }
};

}  // namespace

int main(int argc, char** argv) {
  Log log;
  varve::Context context;
  context.directory = argc > 1 ? argv[1] : ".";
  context.observer = &log;

  try {
    const varve::MigrateResult result = varve::migrate(context);
    for (const varve::MigratedFile& file : result.files) {
      if (file.outcome == varve::MigratedFile::Outcome::applied)
        std::printf("applied %s\n", file.name.c_str());
    }
    std::printf("ready to serve from %s\n", result.database.c_str());
  } catch (const varve::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
