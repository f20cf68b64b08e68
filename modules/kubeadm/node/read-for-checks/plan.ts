import type { Host, Planner } from '#agent/api/plan.ts'
import { isSecretPath, shareable } from '#agent/formats/shareable.ts'
import { sysctlPath } from '#agent/formats/sysctl.ts'
import { unitStates } from '#agent/os/systemd.ts'
import { isError, messageOf } from '#lib/errors.ts'
import type { OwnAnswer, OwnRead } from '#protocol/own-reads.ts'
import type * as specs from './spec.ts'

const LARGEST_TEXT = 1024 * 1024

/** One that fails costs no other. */
export const readForChecks: Planner<typeof specs.readForChecks> = async ({ reads, share }, host) => {
  const failed = (error: unknown) => ({ why: messageOf(error), notLive: isError(error, 'not-live') })
  return { result: { answers: await Promise.all(reads.map((read) => answer(read, host, share).catch(failed))) } }
}

async function answer(read: OwnRead, host: Host, share: boolean): Promise<OwnAnswer> {
  if ('file' in read) return readFile(read.file, host, share)
  if ('argv' in read) return readOutput(read, host, share)
  if ('unit' in read) {
    const { LoadState, ActiveState: state, UnitFileState = '' } = await unitStates(host, read.unit)
    const enabled = ['enabled', 'static', 'generated', 'alias'].includes(UnitFileState)
    const value = { exists: LoadState !== 'not-found', active: state === 'active', enabled, state }
    return { value, shared: value }
  }
  const text = host.files.readText(sysctlPath(read.sysctl))?.trim().replace(/\s+/g, ' ') ?? null
  const value = text && /^-?\d+$/.test(text) ? Number(text) : text
  return { value, shared: /key$|secret$/.test(read.sysctl) ? undefined : value }
}

function readFile(path: string, { files }: Host, share: boolean): OwnAnswer {
  const info = files.stat(path)
  if (info && info.type === 'file' && info.size > LARGEST_TEXT) throw new Error(`${path} is larger than 1 MiB`)
  const content = info?.type === 'file' ? (files.readText(path) ?? '') : ''
  const mode = info ? info.mode.toString(8).padStart(4, '0') : null
  const value = { exists: info !== undefined, content, mode, uid: info?.uid ?? null, gid: info?.gid ?? null }
  if (!share || (content && [path, files.realpath(path)].some(isSecretPath))) return { value }
  const safe = shareable(path, content)
  return { value, shared: safe === undefined ? undefined : { ...value, content: safe } }
}

async function readOutput({ argv, timeout }: Extract<OwnRead, { argv: unknown }>, host: Host, share: boolean) {
  const outcome = await host.query(argv, { timeout }).catch((error: unknown) => {
    // The message would repeat the command, with any password in it.
    throw isError(error, 'timeout') ? new Error(`its command did not end within ${timeout} s`) : error
  })
  const [stdout, stderr] = [outcome.stdout.trimEnd(), outcome.stderr.trimEnd()]
  if (stdout.length + stderr.length > LARGEST_TEXT) throw new Error('its command printed more than 1 MiB')
  const value = { rc: outcome.rc, stdout, stderr }
  const words = argv.flatMap((word) => word.split(/[\s"';|<>()]+/))
  if (!share || words.some((word) => isSecretPath(word) || /^(?:env|printenv)$/.test(word))) return { value }
  // As with `cat FILE`, the output is likely to be in the syntax of a file that the command names.
  const named = words.findLast((word) => word.startsWith('/')) ?? ''
  const safe = { stdout: shareable(named, stdout), stderr: shareable('', stderr) }
  return { value, shared: Object.values(safe).includes(undefined) ? undefined : { ...value, ...safe } }
}
