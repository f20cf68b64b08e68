import { randomInt } from 'node:crypto'
import { join } from 'node:path'
import type { Change, Planner } from '#agent/api/plan.ts'
import { requireFolder } from '../../files/attributes.ts'
import { withPathFacts } from '../../files/describe.ts'
import { expandPath } from '../../files/paths.ts'
import type * as specs from './spec.ts'

const LETTERS = 'abcdefghijklmnopqrstuvwxyz0123456789_'

export const tempfile: Planner<typeof specs.tempfile> = ({ state, prefix, suffix, ...args }, host) => {
  const { TMPDIR, TEMP, TMP } = host.environment
  const usual = [TMPDIR, TEMP, TMP].find((each) => each && host.files.stat(each)?.type === 'directory') ?? '/tmp'
  const folder = host.files.absolute(args.path ? expandPath(host, args.path) : usual)
  requireFolder(host, folder)
  const letters = Array.from({ length: 8 }, () => LETTERS[randomInt(LETTERS.length)]).join('')
  const path = join(folder, `${prefix}${letters}${suffix}`)
  const change: Change =
    state === 'file'
      ? { kind: 'write', path, content: '', mode: 0o600, replaceLink: true }
      : { kind: 'mkdir', path, mode: 0o700 }
  return { changes: [change], result: withPathFacts(host, path, { path }) }
}
