import pLimit from 'p-limit'
import { NodemendError } from '#lib/errors.ts'
import type { HostShell } from '../shell/shell.ts'
import { fetchRuntime, PLATFORMS } from './bun.ts'
import { ownNodeFits } from './own-node.ts'
import { ownNodePayload, runtimePayload, type Payload } from './payload.ts'
import { MOVE_STATE, probeHost, RUNTIME_KIND, type HostProbe } from './probe.ts'
import { DOES_NOT_RUN, upload, type Upload } from './upload.ts'

type Destination = Pick<Upload, 'remote' | 'asRoot' | 'host'>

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
  await upload({ ...destination, kind: 'agent', payload: agent, naming: `name=${agent.id}.cjs` })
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
    const failure = await runtimeUploads(() => upload({ ...destination, kind: 'runtime', payload: runtime, naming }))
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
  if (ownNodeFits(host)) yield ownNodePayload()
  if (PLATFORMS.includes(host.platform) && !host.hasOldCpu)
    yield runtimePayload(await fetchRuntime(host.platform, emit, target.name))
}
