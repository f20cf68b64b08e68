import type { Change, Planner } from '#agent/api/plan.ts'
import { refuse } from '#lib/errors.ts'
import { hasProgram } from '../../../builtin/system/programs.ts'
import { keyringOf, readEntries } from '../../releases/apt-source.ts'
import { aptInstall, isDpkgCut } from '../../releases/apt.ts'
import { dnfInstall, readSections } from '../../releases/dnf.ts'
import { managerOf } from '../../releases/managers.ts'
import { readCopies, writeCopies } from '../copied-files.ts'
import type * as specs from './spec.ts'

/** Its mirrors keep that in their paths. */
const DOCKERS = /download\.docker\.com|docker-ce/
const SOURCE_PLACE =
  /^\/(?:etc\/(?:apt\/(?:sources\.list\.d|keyrings|trusted\.gpg\.d)|yum\.repos\.d)|usr\/share\/keyrings)\/[\w.-]+$/

export const readRuntimeSources: Planner<typeof specs.readRuntimeSources> = async (_args, host) => {
  const entries =
    managerOf(host) === 'apt'
      ? await readEntries(host)
      : readSections(host).map(({ path, section }) => ({ path, entry: section }))
  const paths = entries
    .filter(({ entry }) => DOCKERS.test(entry))
    .flatMap(({ path, entry }) => [path, keyringOf(entry) ?? ''])
  return {
    result: {
      sources: readCopies(
        host,
        paths.filter((path) => SOURCE_PLACE.test(path)),
      ),
    },
  }
}

export const installRuntime: Planner<typeof specs.installRuntime> = async ({ join: { peer }, sources }, host) => {
  const isCut = await isDpkgCut(host)
  if (hasProgram(host.files, peer.runtime.service) && !isCut) return {}
  const names = Object.keys(peer.packages)
  const odd = [
    ...names.filter((name) => !/^[a-z\d][\w.+-]*$/.test(name)),
    ...sources.map(({ path }) => path).filter((path) => !SOURCE_PLACE.test(path)),
  ]
  if (odd.length > 0)
    refuse(`${peer.host} names ${JSON.stringify(odd[0])} for its runtime`, 'Choose another with `-e peer=HOST`.')
  if (names.length === 0) return {}
  const isApt = managerOf(host) === 'apt'
  const install = (packages: string[]) => (isApt ? aptInstall(packages, isCut) : [dnfInstall(packages)])
  // A distribution offers only its latest version, so the peer's is tried, and then any.
  const exact = install(Object.entries(peer.packages).map((pair) => pair.join(isApt ? '=' : '-')))
  const isMissing = ['sh', '-c', '! command -v "$1"', 'sh', peer.runtime.service]
  const any = install(names).at(-1)!
  const changes: Change[] = [
    ...writeCopies(
      host,
      sources.filter(({ path }) => !host.files.stat(path)),
    ),
    ...exact.map((change) => ({ ...change, anyStatus: true })),
    { ...any, onlyIf: isMissing, why: `if ${peer.host}'s version is no longer offered` },
  ]
  return { changes }
}
