import { ROLES } from '../roles'

export default defineModel({
  name: 'ProjectMember',
  table: 'project_members',
  traits: { useTimestamps: true },
  belongsTo: [
    { model: 'Project', onDelete: 'cascade' },
    { model: 'User', onDelete: 'cascade' },
  ],
  indexes: [{ name: 'one_seat', columns: ['projectId', 'userId'], unique: true }],

  attributes: {
    projectId: { required: true },
    userId: { required: true },
    role: { default: 'viewer', validation: { rule: schema.enum(ROLES).required() } },
  },
})
