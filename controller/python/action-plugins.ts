// An action plugin is Python for the controller. These only hand their arguments on, except in the cases named here.
import type { Dict } from '#lib/data.ts'
import { toFlag } from '#protocol/argument-types.ts'

/** Gives the use of an argument that needs the plugin. */
type Needs = (args: Dict) => string | false

const THIN_ACTIONS: [RegExp, Needs][] = [
  [/^ansible\.posix\.patch$/, ({ remote_src }) => !toFlag(remote_src) && '`remote_src: false`'],
  [/^kubernetes\.core\./, ({ template }) => Boolean(template) && '`template`'],
]

export function thinActionOf(fullName: string): Needs | undefined {
  return THIN_ACTIONS.find(([pattern]) => pattern.test(fullName))?.[1]
}
