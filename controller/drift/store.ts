import { renameSync, rmSync } from 'node:fs'
import { dirname, parse } from 'node:path'
import { isDict, parseJson } from '#lib/data.ts'
import { isError, NodemendError } from '#lib/errors.ts'
import { inFormat, listIfThere, LogWriter, readIfThere, replaceFile, writeStored } from '#lib/stored.ts'
import { keyOf, type DriftReport, type Point } from '../model/drift.ts'
import type { RunSettings } from '../model/options.ts'
import { packagePath, statePath } from '../model/paths.ts'
import { isBundled } from '../playbook/bundled.ts'
import { mask } from '../secrets/index.ts'
import { runPath } from '../store/history.ts'
import { damaged, readShaped } from '../store/shaped.ts'
import { countsOf } from './report.ts'
import { isPoint, LATEST } from './shapes.ts'

// A profile is one drift command that is run again and again. Stored files and routes call it a watch. Its history is in drift/NAME/.

const FORMAT = 1
const KEPT_POINTS = 10_000
/** Of older checks, only those that found a change keep their tasks and diffs. */
const KEPT_IN_DETAIL = 100
const NAME = /^[A-Za-z0-9][\w.-]{0,63}$/

export type Warn = (message: string) => void

export interface DriftProfile {
  name: string
  title: string
}

/** Without a given name, commands that look for the same things on the same hosts share a history. */
export function profileFor(
  { inventory, limit, tags, skipTags, extraVars }: RunSettings,
  { name, playbooks, doctor }: { name?: string; playbooks: { name: string; path: string }[]; doctor: boolean },
): DriftProfile {
  const what = [...playbooks.map((playbook) => playbook.name), ...(doctor ? ['doctor'] : [])]
  const where = inventory.map((source) => parse(source).base).join(', ') || 'localhost'
  const title = `${what.join(', ')} on ${where}${limit ? `, limited to ${limit}` : ''}`
  if (name !== undefined) return { name: checkedName(name), title }
  const key = keyOf(inventory, limit, tags, skipTags, mask(extraVars), doctor, playbooks.map(identityOf))
  const stem = what[0]!.replace(/[^\w-]+/g, '-').replace(/^[-_]*/, '') || 'playbook'
  return { name: `${stem.slice(0, 40)}-${key.slice(0, 6)}`, title }
}

/** A bundled playbook stays the same one when nodemend is installed elsewhere. */
function identityOf({ name, path }: { name: string; path: string }): string {
  return isBundled(path) || dirname(path) === packagePath('playbooks') ? name : path
}

export function checkedName(name: string): string {
  if (NAME.test(name)) return name
  throw new NodemendError('usage', `\`${name}\` cannot be a name.`, {
    hint: 'Use up to 64 letters, digits, dots, dashes and underscores, and begin with a letter or digit.',
  })
}

export function watchPath(name: string, ...parts: string[]): string {
  return statePath('drift', name, ...parts)
}

export function watchNames(): string[] {
  return listIfThere(statePath('drift')).filter((name) => NAME.test(name))
}

export function readVerdict(name: string): DriftReport | undefined {
  return readShaped<{ verdict: DriftReport }>(watchPath(name, 'latest.json'), FORMAT, LATEST)?.verdict
}

/** The verdict that a new check is compared with. */
export function previousVerdict(name: string, warn: Warn): DriftReport | undefined {
  const loss = 'Its issues count as new.'
  return unlessDamaged(watchPath(name, 'latest.json'), () => readVerdict(name), loss, warn)
}

/** A check goes on without a damaged file, which it keeps under another name. */
export function unlessDamaged<T>(path: string, read: () => T, loss: string, warn: Warn): T | undefined {
  try {
    return read()
  } catch (error) {
    if (!isError(error, 'unreadable-file')) throw error
    setAside(path, error, loss, warn)
    return undefined
  }
}

/** The checks that can be read, oldest first, and the fault if some cannot. */
export function readHistory(name: string): { points: Point[]; fault?: NodemendError } {
  const path = watchPath(name, 'history.jsonl')
  let text: string | undefined
  try {
    text = readIfThere(path)
  } catch (error) {
    return { points: [], fault: damaged(path, error) }
  }
  if (text === undefined) return { points: [] }
  const lines = text.split('\n').map(parseJson)
  // A later format is no damage, and is refused as such.
  const isHeaded = isDict(lines[0]) && typeof lines[0].format === 'number' && inFormat(lines[0], path, FORMAT)
  const points = lines.filter(isPoint)
  const isWhole = isHeaded && text.endsWith('\n') && points.length === lines.length - 2
  return { points, fault: isWhole ? undefined : damaged(path) }
}

export function storeVerdict(verdict: DriftReport, warn: Warn = () => {}): void {
  const { watch, run, time, status, issues, resolved } = verdict
  const path = watchPath(watch, 'history.jsonl')
  const news = resolved.length > 0 || issues.some((issue) => issue.news)
  const { points, fault } = readHistory(watch)
  const point = { run, time, status, counts: countsOf(issues), news }
  points.push(point)
  writeStored(watchPath(watch, 'latest.json'), FORMAT, { verdict })
  if (fault) setAside(path, fault, 'The history goes on with the checks that could be read.', warn)
  if (fault || points.length >= KEPT_POINTS * 1.1) {
    const lines = [{ format: FORMAT }, ...points.slice(-KEPT_POINTS)].map((line) => `${JSON.stringify(line)}\n`)
    replaceFile(path, lines.join(''))
  } else {
    const log = new LogWriter<Point>(path, FORMAT)
    log.append(point)
    log.close()
  }
  const old = points.at(-KEPT_IN_DETAIL - 1)
  if (old && !old.news) rmSync(runPath(old.run, 'events.jsonl'), { force: true })
}

function setAside(path: string, fault: NodemendError, loss: string, warn: Warn): void {
  rmSync(`${path}.damaged`, { recursive: true, force: true })
  renameSync(path, `${path}.damaged`)
  warn(`${fault.message}. ${loss} The file is kept with the ending .damaged.`)
}
