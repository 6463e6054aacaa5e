export const ROLES = ['admin', 'editor', 'viewer'] as const
