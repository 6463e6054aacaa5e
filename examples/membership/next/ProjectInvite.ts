// The application's next model: copy this file into app/Models, then run `varve generate`.
export default defineModel({
  name: 'ProjectInvite',
  table: 'project_invites',
  traits: { useTimestamps: true },
  belongsTo: [{ model: 'Project', onDelete: 'cascade' }],
  indexes: [
    { name: 'one_open', columns: ['projectId', 'email'], unique: true, where: 'accepted_at IS NULL' },
  ],

  attributes: {
    projectId: { required: true },
    email: { validation: { rule: schema.string().required().max(255) } },
    token: { unique: true, validation: { rule: schema.string().required().max(64) } },
    acceptedAt: { validation: { rule: schema.datetime() } },
  },
})
