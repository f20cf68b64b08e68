// The file that `--bundle` writes and `--from` reads. docs/bundles.md describes it.
import { posix } from 'node:path'
import { gunzipSync, gzipSync } from 'node:zlib'
import * as z from 'zod/mini'
import { isCollection, orUndefined, parseJson } from '#lib/data.ts'
import { ERRORS, NodemendError } from '#lib/errors.ts'
import { inFormat, replaceFile } from '#lib/stored.ts'
import { TAR_END, tarEntry } from '#lib/tar-write.ts'
import { readTar } from '#lib/tar.ts'
import { MIB, readUpTo } from '../files/disk.ts'
import { optionalFlag, optionalText, text, texts } from '../model/shapes.ts'
import type { NodeFacts } from './check.ts'
import { ROLES } from './own-check.ts'
import type { Recording } from './recording.ts'

export interface Bundle {
  /** The version that made it. */
  nodemend: string
  /** The id of the run that made it. */
  run: string
  /** The checks that this run's flags left out. */
  leftOut: string[]
  /** The inventory's groups, with their hosts. */
  groups: Record<string, string[]>
  recording: Recording
  /** Configuration and logs, which only people read. */
  files: BundledFile[]
}

export interface BundledFile {
  /** Its path in the bundle's folder, as `hostFile` gives it. */
  name: string
  content: Buffer
}

const FORMAT = 1
/** Packed or unpacked. */
export const LARGEST_BUNDLE = 256 * MIB
const LARGEST_JSON = 32 * MIB
const DEEPEST_JSON = 64
const MOST_HOSTS = 5000
const FOLDER = 'nodemend-bundle'
const INDEX = 'bundle.json'
const FACTS = 'facts.json'

const role = z.enum(ROLES)
const number = z.number()
const place = z.optional(z.object({ file: text, line: z.optional(number), column: z.optional(number) }))
const errorData = z.object({ code: z.enum(Object.keys(ERRORS)), message: text, hint: optionalText, place })
const groupName = text.check(z.regex(/^\P{C}+$/u))
const backup = z.object({
  path: text,
  cluster: text,
  created: number,
  revision: number,
  size: number,
  encrypted: z.boolean(),
})
const severity = z.enum(['error', 'warning', 'note'])
const verdict = z.partial(
  z.object({
    finding: z.object({ severity, message: text, evidence: texts, advice: optionalText }),
    gap: z.object({ why: text, incomplete: optionalFlag, lacks: z.optional(z.literal('live-host')) }),
    reads: z.record(text, z.object({ digest: text, value: z.unknown() })),
  }),
)

const INDEX_SHAPE = z.object({
  nodemend: text,
  run: text,
  leftOut: texts,
  groups: z.record(groupName, texts),
  recording: z.looseObject({
    made: z.iso.datetime(),
    hosts: z
      .array(z.looseObject({ host: text, silenced: texts, outside: texts }))
      .check(z.minLength(1), z.maxLength(MOST_HOSTS)),
    checks: texts,
    ownChecks: z.array(z.object({ id: text, digest: text, needs: texts })),
    asked: texts,
    errors: z.array(z.object({ host: text, error: errorData, aliases: texts })),
    runs: z.record(text, z.boolean()),
    backups: z.array(backup),
    invocation: z.object({ flags: texts, limit: optionalText }),
  }),
})

/** A fact of the wrong shape costs only the checks that read it, as it does when a host sends it. */
const FACTS_SHAPE = z.looseObject({
  name: text,
  role: z.union([role, z.literal('none')]),
  roles: z.array(role),
  now: number,
  missing: z.record(text, text),
  failed: z.optional(texts),
  notLive: z.optional(texts),
  wanted: texts,
  clockAhead: number,
  verdicts: z.optional(z.record(text, verdict)),
})

/** Whatever a host or its files are named, the path stays inside that host's folder. */
export function hostFile(host: string, path: string): string {
  return ['hosts', host, ...path.split('/').filter(Boolean)].map(plainName).join('/')
}

function plainName(name: string): string {
  const escape = (part: string) => Buffer.from(part).toString('hex').toUpperCase().replace(/../g, '%$&')
  return name.replace(/^\.+$|[^\w.@+=,-]+/g, escape)
}

/** Only its owner can read the file, and no reader sees it half written. Gives its size. */
export function writeBundle(path: string, { recording: { nodes, ...recording }, files, ...about }: Bundle): number {
  const json = (value: unknown) => Buffer.from(`${JSON.stringify(value, null, 2)}\n`)
  const header = { type: 'file', mode: 0o600, uid: 0, gid: 0 } as const
  const modified = Math.floor(Date.parse(recording.made) / 1000)
  const entries = [
    { name: INDEX, content: json({ format: FORMAT, ...about, recording }) },
    ...nodes.map((node) => ({ name: hostFile(node.host, FACTS), content: json(node) })),
    ...files,
  ].map(({ name, content }) => tarEntry({ ...header, modified, name: `${FOLDER}/${name}` }, content))
  const archive = Buffer.concat([...entries, TAR_END])
  if (archive.length > LARGEST_BUNDLE) {
    throw new NodemendError('task-failed', `The bundle would hold more than ${LARGEST_BUNDLE / MIB} MiB.`, {
      hint: 'Make it of fewer hosts, with --limit.',
    })
  }
  const packed = gzipSync(archive)
  replaceFile(path, packed)
  return packed.length
}

/** Nothing is unpacked to disk. */
export function readBundle(path: string): Bundle {
  const entries = entriesOf(path)
  const read = <Shape extends z.ZodMiniType>(name: string, shape: Shape) => {
    const value = jsonIn(path, name, entries.get(name))
    entries.delete(name)
    const parsed = z.safeParse(shape, name === INDEX ? inFormat(value, path, FORMAT) : value)
    if (parsed.success) return parsed.data
    throw damagedBundle(path, `\`${parsed.error.issues[0]!.path.join('.')}\` in ${name} is missing or wrong`)
  }
  const { recording, ...about } = read(INDEX, INDEX_SHAPE)
  const answered = new Set(recording.hosts.map(({ host }) => host))
  if (answered.size < recording.hosts.length || !recording.errors.every(({ host }) => answered.delete(host)))
    throw damagedBundle(path, `the lists of hosts in ${INDEX} do not agree`)
  const nodes = [...answered].map((host) => ({ ...read(hostFile(host, FACTS), FACTS_SHAPE), host }) as NodeFacts)
  const files = [...entries].map(([name, content]) => ({ name, content }))
  return { ...about, recording: { ...recording, nodes } as Recording, files }
}

/** By their paths from the index, so that a bundle may be unpacked, trimmed and packed again under any name. */
function entriesOf(path: string): Map<string, Buffer> {
  const bytes = unpacked(path)
  const files = (orUndefined(() => readTar(bytes)) ?? []).filter(({ type }) => type === 'file')
  const [index] = files
    .filter(({ name }) => posix.basename(name) === INDEX)
    .sort((a, b) => a.name.length - b.name.length)
  if (!index) {
    throw new NodemendError('unreadable-file', `${path} is not a bundle, or not a whole one.`, {
      hint: 'Give --from the file that `nodemend doctor --bundle FILE.tar.gz` has written.',
      place: { file: path },
    })
  }
  const folder = index.name.slice(0, -INDEX.length)
  const inside = files.filter(({ name }) => name.startsWith(folder))
  return new Map(inside.map(({ name, content }) => [name.slice(folder.length), content]))
}

/** Some browsers gunzip what they download. */
function unpacked(path: string): Buffer {
  const bytes = readUpTo(path, LARGEST_BUNDLE)
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes
  try {
    return gunzipSync(bytes, { maxOutputLength: LARGEST_BUNDLE, chunkSize: MIB })
  } catch (error) {
    if (error instanceof RangeError) throw damagedBundle(path, `it unpacks to more than ${LARGEST_BUNDLE / MIB} MiB`)
    throw damagedBundle(path, /unexpected end/.test(String(error)) ? 'it is cut short' : 'it is damaged')
  }
}

function jsonIn(path: string, name: string, content: Buffer | undefined): unknown {
  if (!content) throw damagedBundle(path, `it lacks ${name}`)
  if (content.length > LARGEST_JSON) throw damagedBundle(path, `${name} is larger than ${LARGEST_JSON / MIB} MiB`)
  const value = parseJson(new TextDecoder().decode(content))
  if (!isCollection(value)) throw damagedBundle(path, `${name} is not valid JSON`)
  if (isDeeperThan(value, DEEPEST_JSON)) throw damagedBundle(path, `${name} is nested too deeply`)
  return value
}

function isDeeperThan(value: unknown, levels: number): boolean {
  return isCollection(value) && (levels === 0 || Object.values(value).some((item) => isDeeperThan(item, levels - 1)))
}

export function damagedBundle(path: string, reason: string): NodemendError {
  return new NodemendError('unreadable-file', `The bundle ${path} cannot be read: ${reason}.`, {
    hint: 'Copy it again, or have a new one made with `nodemend doctor --bundle FILE.tar.gz`.',
    place: { file: path },
  })
}
