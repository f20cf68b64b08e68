// The magic variables that tell of roles.
import { sha256, unique, type Dict } from '#lib/data.ts'
import type { Role } from '../../playbook/model.ts'
import { fullName } from '../../playbook/names.ts'

/** For a task inside these roles, outermost first. */
export function roleVariables(roles: Role[]): Dict {
  const role = roles.at(-1)
  if (!role) return {}
  // Only those that include or import the next one count as its parents.
  const parents = roles
    .filter((outer, index) => outer !== role && !outer.dependencies.includes(roles[index + 1]!))
    .reverse()
  return {
    role_name: role.name,
    role_path: role.dir,
    role_uuid: sha256(role.dir).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5'),
    ansible_role_name: fullName(role),
    ansible_collection_name: role.collection ?? null,
    ...(parents.length > 0 && {
      ansible_parent_role_names: parents.map(fullName),
      ansible_parent_role_paths: parents.map(({ dir }) => dir),
    }),
  }
}

export function roleNames(ofPlay: Role[]) {
  const own = ofPlay.map(fullName)
  const dependent = unique(ofPlay.flatMap(dependenciesOf).map(fullName))
  return { own, dependent, all: unique([...dependent, ...own]) }
}

function dependenciesOf({ dependencies }: Role): Role[] {
  return dependencies.flatMap((role) => [...dependenciesOf(role), role])
}
