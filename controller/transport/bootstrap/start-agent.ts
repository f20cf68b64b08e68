import type { Readable, Writable } from 'node:stream'
import { NodemendError } from '#lib/errors.ts'
import { FIRST_REQUEST, readyMarker } from '#protocol/messages.ts'
import { abortOnError, IS_ROOT, newNonce, readUntil, sh, withTimeout } from '../shell/script.ts'
import { connectionLost, excerpt, type HostShell } from '../shell/shell.ts'
import { install, oldCpuError } from './install.ts'
import { agentPayload, runtimePayload } from './payload.ts'
import { startInState } from './state-folder.ts'

const NOT_INSTALLED = 79
/** From here on, a status stands for a signal. */
const KILLED = 128
/** A second one makes up for another controller that pruned the first. */
const MOST_INSTALLS = 2

/** Tries the agent that the host should have, and installs only if that fails. So a damaged copy is repaired too. */
export async function startAgent(
  remote: HostShell,
  bundle: string,
  { asRoot, first }: AgentStart,
): Promise<AgentChannel> {
  const { target } = remote
  const agent = agentPayload(bundle)
  const runtime = target.runtime === undefined ? undefined : runtimePayload(target.runtime)
  let hasOldCpu = false
  for (let installs = 0; ; installs++) {
    const nonce = newNonce()
    const { channel, stderr } = await startInState(remote, asRoot, launchScript(agent.id, runtime?.id, nonce, first))
    const awaitStep = <T>(step: Promise<T>) =>
      abortOnError(channel, withTimeout(target, 'The agent did not start', step))
    const printed = await awaitStep(readUntil(channel.stdout, readyMarker(nonce)))
    if (printed === undefined)
      return { input: channel.stdin, output: channel.stdout, stderr, hasInstalled: installs > 0 }

    const status = await awaitStep(channel.exit)
    if (status === undefined) throw connectionLost()
    if (installs >= (status === NOT_INSTALLED ? MOST_INSTALLS : 1)) {
      if (hasOldCpu && status >= KILLED) throw oldCpuError()
      // A stack trace would push the cause out of the excerpt.
      const said = excerpt((printed + stderr()).replace(/^\s+at .*$/gm, ''))
      const message = `The agent ended at its start with status ${status}: ${said || 'no output'}`
      throw new NodemendError('agent-start', message, {
        hint: 'Run `nodemend agent uninstall` and try again, or set nodemend_runtime to a Node 20+ that fits the host.',
      })
    }
    hasOldCpu = (await install(remote, asRoot, agent, runtime)).hasOldCpu
  }
}

/** Shell builtins only, so nothing forks. Bun would otherwise read .env and bunfig.toml from the login's folder. */
function launchScript(agentId: string, runtimeId: string | undefined, nonce: string, first = ''): string {
  return sh`
    export ${FIRST_REQUEST}=${Buffer.from(first).toString('base64')}
    set -- "$dir/agent/${agentId}.cjs" ${nonce} "$state" ${'${root:+"$root"}'}
    [ -O "$dir" ] && [ -f "$1" ] && for runtime in "$dir"/runtime/*-${runtimeId ?? '*'}; do
      [ -x "$runtime" ] || continue
      [ -O "$runtime" ] || ! ${IS_ROOT} || continue
      case ${'${runtime##*/}'} in
        node-*) exec "$runtime" "$@";;
        bun-*) exec "$runtime" --no-env-file --no-install --config=/dev/null "$@";;
      esac
    done
    exit ${NOT_INSTALLED}`
}

export interface AgentStart {
  asRoot: boolean
  /** A frame that travels in the command line, which `ps` and sudo's log show. */
  first?: string
}

export interface AgentChannel {
  input: Writable
  /** Ends when the agent or the connection does. */
  output: Readable
  /** The end of what the agent wrote to stderr, to explain a crash. */
  stderr: () => string
  /** The host did not have a working agent yet. */
  hasInstalled: boolean
}
