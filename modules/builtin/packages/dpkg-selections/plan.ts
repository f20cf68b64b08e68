import type { Planner } from '#agent/api/plan.ts'
import { failure } from '#lib/errors.ts'
import { foresee, NOT_YET_KNOWN, readForeseen } from '../foresight.ts'
import { ask, command, PACKAGE_ENV as env, requireNames } from '../tools.ts'
import type * as specs from './spec.ts'

export const dpkgSelections: Planner<typeof specs.dpkgSelections> = async ({ name, selection }, host) => {
  requireNames([name], /^[a-z\d][\w.+:-]*$/i)
  const { selections, debs, incomplete } = readForeseen(host)
  const recorded = (await ask(host, ['dpkg', '--get-selections', name])).stdout.split(/\s+/)[1]
  const isNew = debs.some((found) => found.name === name.split(':')[0] && found.status === 'installed')
  const known = Object.hasOwn(selections, name) ? selections[name] : isNew ? 'install' : recorded
  if (!known && !incomplete) {
    throw failure(`Failed to find package '${name}' to perform selection '${selection}'.`, 'Install it first.')
  }
  const before = known ?? 'install'
  const argv = ['dpkg', '--set-selections']
  const change = command(argv, {
    stdin: `${name} ${selection}\n`,
    why: `${selection} ${name}`,
    undo: { argv, env, stdin: `${name} ${before}\n` },
    ...foresee(host, { selections: { ...selections, [name]: selection } }),
  })
  return {
    changes: before === selection ? [] : [change],
    result: { before, after: selection },
    unknown: known ? undefined : NOT_YET_KNOWN,
  }
}
