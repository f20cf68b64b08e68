import type { Files } from '#agent/api/host.ts'
import type { Planner } from '#agent/api/plan.ts'
import { isSecretPath, shareable } from '#agent/formats/shareable.ts'
import { mapValues } from '#lib/data.ts'
import { messageOf } from '#lib/errors.ts'
import { HIDDEN, mapQuotedFiles, scrubData } from '#lib/scrub.ts'
import { findConfiguration, type Candidate } from './configuration.ts'
import { endOf, findLogs, type Log } from './logs.ts'
import { hiderOf } from './own-secrets.ts'
import type * as specs from './spec.ts'
import { findState } from './state.ts'

const LARGEST_FILE = 128 * 1024
const LARGEST_STATE = 32 * 1024
const LARGEST_LOG = 512 * 1024

/** Configuration may take half of the budget, and the logs share what is left. */
export const readExcerpts: Planner<typeof specs.readExcerpts> = async ({ budget, facts }, host) => {
  const leftOut: string[] = []
  const ends = async (sources: Log[], bytes: number) => {
    const read = async (log: Log) => [log.name, endOf(await log.read(bytes), bytes)] as const
    const failed = (log: Log) => (error: unknown) => void leftOut.push(`${log.name}: ${messageOf(error)}`)
    const texts = await Promise.all(sources.map((log) => read(log).catch(failed(log))))
    return Object.fromEntries(texts.filter((each) => each !== undefined))
  }
  const candidates = findConfiguration(host)
  const { files, originals, listing } = readConfiguration(host.files, candidates, budget / 2)
  const state = await ends(findState(host), Math.min(LARGEST_STATE, Math.floor(budget / 64)))
  const sources = findLogs(host)
  const room = budget - [...Object.values(files), ...Object.values(state), listing].join('').length
  const logs = await ends(sources, Math.min(LARGEST_LOG, Math.floor(Math.max(room, 0) / sources.length)))
  const hide = hiderOf(host, originals)
  const quoted = (path: string, text: string) =>
    shareable(path, text, candidates.find((each) => each.path === path)?.syntax) ?? HIDDEN
  return {
    result: {
      files: mapValues(files, hide),
      logs: mapValues(logs, hide),
      state: mapValues({ ...state, 'files.txt': listing }, hide),
      leftOut: leftOut.map(hide),
      facts: scrubData(mapQuotedFiles(facts, quoted), hide),
    },
  }
}

/** The listing has every file that was looked at, and says why one is not shown. */
function readConfiguration(disk: Files, candidates: Candidate[], budget: number) {
  const files: Record<string, string> = {}
  const originals: string[] = []
  let room = budget
  const take = ({ path, syntax, isWanted }: Candidate, size: number): string | undefined => {
    if (size > LARGEST_FILE) return 'it is too large'
    const text = disk.readText(path) ?? ''
    originals.push(text)
    const isShown = isWanted(text) && ![path, disk.realpath(path)].some(isSecretPath)
    const safe = isShown ? shareable(path, text, syntax) : undefined
    if (safe === undefined) return 'it is not known to be free of secrets'
    if (safe.length > room) return 'the bundle is full'
    room -= (files[path] = safe).length
    return undefined
  }
  const lineOf = (candidate: Candidate) => {
    try {
      const { mode, uid, gid, size, modified } = disk.stat(candidate.path)!
      const why = take(candidate, size)
      const columns = [`0${mode.toString(8)}`, `${uid}:${gid}`, String(size).padStart(7), new Date(modified).toJSON()]
      return `${columns.join(' ')} ${candidate.path}${why ? ` (left out: ${why})` : ''}\n`
    } catch (error) {
      return `${candidate.path} (left out: ${messageOf(error)})\n`
    }
  }
  return { listing: candidates.map(lineOf).join(''), files, originals }
}
