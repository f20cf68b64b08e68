import pLimit from 'p-limit'
import { NodemendError } from '#lib/errors.ts'
import { finish } from '../shell/exec.ts'
import { abortOnError, sh, withTimeout } from '../shell/script.ts'
import { excerpt, type Channel, type HostShell } from '../shell/shell.ts'
import { fetchRuntime, PLATFORMS } from './bun.ts'
import { ownNodeFits } from './own-node.ts'
import { runtimePayload, type Payload } from './payload.ts'
import { MOVE_STATE, probeHost, RUNTIME_KIND, type HostProbe } from './probe.ts'
import { startInState } from './state-folder.ts'

interface Destination {
  remote: HostShell
  asRoot: boolean
  host: HostProbe
}

const PIECE = 256 * 1024
const PROGRESS_STEP = 4 * PIECE
const DOES_NOT_RUN = 78
const OWN_RUNTIME = 'Install Node 20+ on the host, or set nodemend_runtime to a Node or Bun executable built for it.'

/** Each upload holds a few megabytes of buffers, and they all share one network link. */
const runtimeUploads = pLimit(16)

/** Puts the agent and a runtime for it on the host. `chosen` is nodemend_runtime. Gives what it found there. */
export async function install(
  remote: HostShell,
  asRoot: boolean,
  agent: Payload,
  chosen?: Payload,
): Promise<HostProbe> {
  const host = await probeHost(remote, asRoot, chosen?.id)
  const destination = { remote, asRoot, host }
  if (!host.hasRuntime) await installRuntime(destination, chosen)
  await upload(destination, 'agent', agent, `name=${agent.id}.cjs`)
  return host
}

export function oldCpuError(): NodemendError {
  return new NodemendError('agent-start', 'This host’s CPU lacks SSE4.2, which Bun needs.', {
    hint: 'Install Node 20+ on the host, or give the virtual machine a newer CPU model than kvm64 or qemu64.',
  })
}

async function installRuntime(destination: Destination, chosen: Payload | undefined): Promise<void> {
  const { host, remote } = destination
  if (!host.allowsPrograms) {
    const message = `No program can run from ${host.folder}: ${host.mount} is mounted noexec, or a policy forbids it.`
    throw new NodemendError('agent-start', message, { hint: MOVE_STATE })
  }
  let problem: string | undefined
  let hasCrashed = false
  for await (const runtime of chosen ? [chosen] : runtimesFor(host, remote)) {
    const naming = `${RUNTIME_KIND}; chmod 700 "$new"; name=$(kind "$new")-${runtime.id} || exit ${DOES_NOT_RUN}`
    const failure = await runtimeUploads(() => upload(destination, 'runtime', runtime, naming))
    if (failure === undefined) return
    hasCrashed = /crashed|illegal instruction/i.test(failure)
    problem = `${runtime.path} does not run on this ${host.platform} host: ${failure}`
    remote.emit({ type: 'debug', host: remote.target.name, message: problem })
  }
  if (host.hasOldCpu && (!chosen || hasCrashed)) throw oldCpuError()
  throw new NodemendError('agent-start', problem ?? `There is no runtime for ${host.platform}.`, {
    hint: OWN_RUNTIME,
  })
}

async function* runtimesFor(host: HostProbe, { emit, target }: HostShell): AsyncGenerator<Payload> {
  if (ownNodeFits(host)) yield runtimePayload(process.execPath)
  if (PLATFORMS.includes(host.platform) && !host.hasOldCpu)
    yield runtimePayload(await fetchRuntime(host.platform, emit, target.name))
}

/**
 * Receives under a private name, verifies, renames and prunes. `naming` is shell code that looks at `$new` and sets
 * `$name`. If it finds that the file does not run, this gives the reason.
 */
async function upload(destination: Destination, kind: 'agent' | 'runtime', payload: Payload, naming: string) {
  const { remote, asRoot, host } = destination
  if (host.freeBytes < payload.size) {
    const message = `${host.mount} has ${megabytes(host.freeBytes)} free, and the ${kind} needs ${megabytes(payload.size)}.`
    throw new NodemendError('agent-start', message, { hint: `Free some space. Or: ${MOVE_STATE}` })
  }
  const { bytes, sha256 } = await payload.load(host.hasGzip)
  const script = sh`
    umask 077; cd "$dir/${kind}" || exit
    new=./.new-${payload.id}-$$; trap 'rm -f "$new"' EXIT; trap 'exit 1' HUP PIPE TERM
    ${host.hasGzip ? 'gzip -dc' : 'cat'} > "$new" || exit
    sum=$({ sha256sum || shasum -a 256 || openssl dgst -sha256; } < "$new" 2>/dev/null)
    case $sum in *${sha256}*) ;; *) echo "its SHA-256 is ${'${sum:-unknown without sha256sum}'}" >&2; exit 1;; esac
    ${naming}
    mv -f "$new" "$name" || exit
    for old in ${kind === 'agent' ? '*.cjs *.bundle *.cache' : 'node-* bun-*'}; do [ "$old" = "$name" ] || rm -f "./$old"; done
    find . -name '.new-*' -mmin +60 -exec rm -f {} +
    exit 0`
  const { channel, stderr } = await startInState(remote, asRoot, script)
  const outcome = finish(channel)
  const report = (done: number) =>
    remote.emit({
      type: 'progress',
      host: remote.target.name,
      text: `uploading the ${kind}`,
      done,
      total: bytes.length,
    })
  await abortOnError(channel, send(remote, channel, bytes, outcome, report))
  const { rc } = await abortOnError(channel, withTimeout(remote.target, `The ${kind} was not stored`, outcome))
  if (rc === 0) return undefined
  if (rc === DOES_NOT_RUN) return excerpt(stderr()) || 'it crashed'
  throw new NodemendError('agent-start', `The ${kind} could not be stored in ${host.folder}: ${excerpt(stderr())}`, {
    hint: MOVE_STATE,
  })
}

/** Stops early if the other end does, as on a full disk. */
async function send(
  remote: HostShell,
  { stdin }: Channel,
  bytes: Buffer,
  end: Promise<unknown>,
  report: (done: number) => void,
) {
  const ended = end.then(() => 'ended')
  for (let done = 0; done < bytes.length; done += PIECE) {
    if (done % PROGRESS_STEP === 0) report(done)
    const written = new Promise((resolve) => stdin.write(bytes.subarray(done, done + PIECE), resolve))
    if (await withTimeout(remote.target, 'The upload did not advance', Promise.race([written, ended]))) return
  }
  stdin.end()
  report(bytes.length)
}

function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`
}
