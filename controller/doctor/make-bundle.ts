// `doctor --bundle`: a recording without its secrets, and each host's configuration and logs.
import { readFileSync } from 'node:fs'
import * as z from 'zod/mini'
import { NodemendError } from '#lib/errors.ts'
import { HIDDEN, mapQuotedFiles, scrub, scrubData } from '#lib/scrub.ts'
import { readExcerpts, type Excerpts } from '#protocol/excerpts.ts'
import { MIB } from '../files/disk.ts'
import { packagePath } from '../model/paths.ts'
import { dict, text, texts } from '../model/shapes.ts'
import { readHosts, type Reading } from '../run/read-hosts.ts'
import { maskText } from '../secrets/index.ts'
import { hostFile, LARGEST_BUNDLE, type Bundle, type BundledFile } from './bundle.ts'
import type { Recording } from './recording.ts'

const MOST_OF_A_HOST = 6 * MIB
const byName = z.record(text, text)
const EXCERPTS = z.object({ files: byName, logs: byName, state: byName, leftOut: texts, facts: dict })

/** A host that fails now still has its facts in the bundle, but not the files that they quote. */
export async function makeBundle(
  given: Reading,
  recording: Recording,
  about: Pick<Bundle, 'run' | 'leftOut'>,
): Promise<Bundle> {
  const { inventory, io } = given
  const nodes = new Map(recording.nodes.map((node) => [node.host, node]))
  // The other half is for the facts, and for what tar adds.
  const budget = Math.min(MOST_OF_A_HOST, Math.floor(LARGEST_BUNDLE / 2 / nodes.size))
  const { answers, errors } = await readHosts('doctor', given, [...nodes.keys()], async (client, host) => {
    const { host: _, role, roles, ...facts } = nodes.get(host)!
    const excerpts = await client.read(readExcerpts, { budget, facts })
    if (!z.safeParse(EXCERPTS, excerpts).success || sizeOf(excerpts) > 2 * budget)
      throw new NodemendError('protocol', 'the agent sent excerpts of the wrong shape or size')
    nodes.set(host, { ...facts, ...excerpts.facts, host, role, roles })
    return filesOf(host, excerpts)
  })
  if (given.signal?.aborted) throw new NodemendError('interrupted', 'the bundle was not made')
  for (const { host, error } of errors) {
    io.emit({ type: 'warning', host, message: `The bundle lacks its configuration and logs: ${error.message}` })
    nodes.set(
      host,
      mapQuotedFiles(nodes.get(host)!, () => HIDDEN),
    )
  }
  const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }
  return {
    nodemend: version,
    ...about,
    groups: Object.fromEntries(inventory.groupNames().map((name) => [name, inventory.hostsOf(name)])),
    recording: withoutSecrets({ ...recording, nodes: [...nodes.values()] }),
    files: [...answers.flat(), ...errors.flatMap(({ host, error }) => leftOutFile(host, [error.message]))],
  }
}

function sizeOf({ files, logs, state, leftOut }: Excerpts): number {
  return JSON.stringify([files, logs, state, leftOut]).length
}

function filesOf(host: string, excerpts: Excerpts): BundledFile[] {
  const files = (['files', 'logs', 'state'] as const).flatMap((folder) =>
    Object.entries(excerpts[folder]).map(([path, content]) => fileOf(host, `${folder}/${path}`, content)),
  )
  return [...files, ...leftOutFile(host, excerpts.leftOut)]
}

function leftOutFile(host: string, reasons: string[]): BundledFile[] {
  return reasons.length > 0 ? [fileOf(host, 'left-out.txt', `${reasons.join('\n')}\n`)] : []
}

/** People will `cat` it, so it holds nothing that a terminal would obey. */
function fileOf(host: string, path: string, content: string): BundledFile {
  const spell = (control: string) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`
  const plain = maskText(content).replace(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)/g, spell)
  return { name: hostFile(host, path), content: Buffer.from(plain) }
}

/** The names of hosts, checks and roles hold it together, and must survive a password such as `worker`. */
function withoutSecrets(recording: Recording): Recording {
  const { made, hosts, checks, ownChecks, asked, nodes, errors, invocation, ...rest } = recording
  return {
    made,
    hosts,
    checks,
    ownChecks,
    asked,
    nodes: nodes.map(({ host, role, roles, ...facts }) => ({ host, role, roles, ...scrubData(facts, clean) })),
    errors: errors.map(({ error, ...host }) => ({ ...host, error: { ...scrubData(error, clean), code: error.code } })),
    invocation: { ...invocation, flags: invocation.flags.map(clean) },
    ...scrubData(rest, clean),
  }
}

/** Only the controller knows the inventory's passwords. */
function clean(value: string): string {
  return scrub(maskText(value))
}
