import { dirname, join } from 'node:path'
import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { parseLocalTime } from '#agent/formats/local-time.ts'
import { entryPath } from '#agent/os/files.ts'
import { badArguments, failure } from '#lib/errors.ts'
import { attributeChanges, attributesFor, makeFolders, requireFolder, wantedBy, type Wanted } from '../attributes.ts'
import { stateOf, timesOf, withPathFacts } from '../describe.ts'
import { planHardLink, planSymlink } from '../links.ts'
import { foldersMadeBy, withMarks } from '../marks.ts'
import { expandPath } from '../paths.ts'
import type * as specs from './spec.ts'

/** What to set on each path that the task reaches. A time that is left out stays. */
interface Settings {
  host: Host
  wanted: Wanted
  follow: boolean
  access?: number
  modify?: number
}

export const file: Planner<typeof specs.file> = async (args, host) => {
  const given = expandPath(host, args.path)
  const path = entryPath(host.files, given)
  const found = stateOf(host.files.lstat(path))
  const state = args.state ?? (found !== 'absent' ? found : args.recurse ? 'directory' : 'file')
  const isLink = state === 'link' || state === 'hard'
  if (args.recurse && state !== 'directory') throw badArguments('`recurse` is for folders.', 'Set `state: directory`.')
  if (args.src && !isLink) throw badArguments('`src` is for links.', 'Set `state: link` or `state: hard`.')
  if (state === 'absent') {
    return { changes: found === 'absent' ? [] : [{ kind: 'remove', path }], result: { path: given, state } }
  }

  const settings = { host, wanted: await wantedBy(args, host), follow: args.follow, ...timesAskedFor(args) }
  const real = args.follow ? host.files.realpath(path) : path
  const marked = (paths: Iterable<string>, changes: Change[]) => withMarks(host, args, paths, changes)
  if (isLink) {
    const link = { path, target: args.src && expandPath(host, args.src), force: args.force }
    const { changes, target, pointsTo } = (state === 'link' ? planSymlink : planHardLink)(host, link)
    if (state === 'hard' || args.follow) changes.push(...adjust(settings, pointsTo))
    else if (changes.length === 0) changes.push(...adjust(settings, path))
    else changes.push(...attributeChanges(path, { type: 'link', uid: host.user.uid }, settings.wanted))
    const result = withPathFacts(host, path, { dest: given, src: target })
    return { changes: await marked([state === 'link' && args.follow ? pointsTo : path], changes), result }
  }
  if (state === 'touch') {
    return { changes: await marked([real], touch(settings, real)), result: withPathFacts(host, path, { dest: given }) }
  }
  const reached = args.recurse ? [...reachableFrom(settings, real)] : [real]
  const changes = state === 'file' ? ensureFile(settings, real) : ensureFolder(settings, real, reached)
  const result = withPathFacts(host, real, { path: found === 'link' ? real : given })
  return { changes: await marked([...reached, ...foldersMadeBy(changes)], changes), result }
}

function ensureFile(settings: Settings, path: string): Change[] {
  const state = stateOf(settings.host.files.lstat(path))
  if (state === 'file' || state === 'hard') return adjust(settings, path)
  throw state === 'absent'
    ? failure(`${path} does not exist.`, 'To create it, set `state: touch` or use the copy module.')
    : failure(`${path} is a ${state}, not a file.`, `Set \`state: ${state}\`, or remove it first.`)
}

function ensureFolder(settings: Settings, path: string, reached: string[]): Change[] {
  const state = stateOf(settings.host.files.lstat(path))
  if (state === 'absent') return [...makeFolders(settings.host, path, settings.wanted), ...setTimes(settings, path)]
  if (state !== 'directory') throw failure(`${path} exists and is not a folder.`, 'Remove it first.')
  return reached.flatMap((each) => adjust(settings, each))
}

function touch(settings: Settings, path: string): Change[] {
  if (settings.host.files.lstat(path)) return adjust(settings, path)
  requireFolder(settings.host, dirname(path))
  const attributes = attributesFor(settings.wanted, { type: 'file' })
  return [{ kind: 'write', path, content: '', ...attributes }, ...setTimes(settings, path)]
}

function reachableFrom(settings: Settings, path: string, reached = new Set<string>()): Set<string> {
  const { files } = settings.host
  if (reached.has(path)) return reached
  reached.add(path)
  const type = files.lstat(path)?.type
  if (type === 'directory') for (const name of files.list(path)) reachableFrom(settings, join(path, name), reached)
  if (type === 'link' && settings.follow) reachableFrom(settings, files.realpath(path), reached)
  return reached
}

function adjust(settings: Settings, path: string): Change[] {
  const present = settings.host.files.lstat(path)
  return present ? [...attributeChanges(path, present, settings.wanted), ...setTimes(settings, path)] : []
}

function setTimes({ host, access, modify }: Settings, path: string): Change[] {
  if (access === undefined && modify === undefined) return []
  const present = host.files.lstat(path)
  const { atime, mtime } = present ? timesOf(present) : { atime: Date.now() / 1000, mtime: Date.now() / 1000 }
  const times = { access: access ?? atime, modify: modify ?? mtime }
  return times.access === atime && times.modify === mtime ? [] : [{ kind: 'attributes', path, times }]
}

function timesAskedFor(args: PlannerArgs<typeof specs.file>): Pick<Settings, 'access' | 'modify'> {
  const parse = (text = args.state === 'touch' ? 'now' : 'preserve', format: string) => {
    if (text === 'preserve') return undefined
    const seconds = text === 'now' ? Date.now() / 1000 : parseLocalTime(text, format)
    if (seconds !== undefined) return seconds
    throw badArguments(`${text} is not a time in the format ${format}.`, 'A format may use %Y, %m, %d, %H, %M and %S.')
  }
  return {
    access: parse(args.access_time, args.access_time_format),
    modify: parse(args.modification_time, args.modification_time_format),
  }
}
