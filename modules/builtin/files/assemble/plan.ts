import { join } from 'node:path'
import type { Planner } from '#agent/api/plan.ts'
import { requireFolder, wantedBy } from '../attributes.ts'
import { digest, withPathFacts } from '../describe.ts'
import { expandPath, readFile } from '../paths.ts'
import { saveBytes } from '../save-bytes.ts'
import { chooseFragments, joinFragments } from './fragments.ts'
import type * as specs from './spec.ts'

export const assemble: Planner<typeof specs.assemble> = async (args, host) => {
  const [src, dest] = [expandPath(host, args.src), expandPath(host, args.dest)]
  requireFolder(host, src)
  const paths = chooseFragments(host.files.list(src), args).map((name) => join(src, name))
  const fragments = paths.filter((path) => host.files.stat(path)?.type === 'file').map((path) => readFile(host, path))
  const bytes = joinFragments(fragments, args.delimiter)
  const { changes, backupFile } = await saveBytes(host, dest, bytes, { ...args, wanted: await wantedBy(args, host) })
  const checksums = { checksum: digest('sha1', bytes), md5sum: digest('md5', bytes) }
  return { changes, result: withPathFacts(host, dest, { src, dest, msg: 'OK', ...checksums, backup_file: backupFile }) }
}
