// Connects to a host through ssh2, OpenSSH or a local shell.
import { packagePath } from '../model/paths.ts'
import { startAgent } from './bootstrap/start-agent.ts'
import { resolveEndpoint } from './config/endpoint.ts'
import type { Target } from './config/target.ts'
import type { Connection } from './connection.ts'
import type { ConnectHooks } from './host-keys/trust.ts'
import { connectOpenSsh } from './openssh.ts'
import { execute } from './shell/exec.ts'
import { localShell } from './shell/local.ts'
import type { Shell } from './shell/shell.ts'

export { fetchRuntime, PLATFORMS } from './bootstrap/bun.ts'
export { agentStatus, uninstallAgent, type AgentStatus, type Uninstalled } from './bootstrap/installation.ts'
export { ROOTS_FOLDER } from './bootstrap/state-folder.ts'
export { BrokenUpload } from './bootstrap/upload.ts'
export { resolveTarget, type Target } from './config/target.ts'

export async function connect(
  target: Target,
  hooks: ConnectHooks,
  bundle = packagePath('dist/agent.cjs'),
): Promise<Connection> {
  const shell = await openShell(target, hooks)
  const remote = { shell, target, emit: hooks.emit }
  return {
    exec: (command, options) => execute(remote, command, options),
    startAgent: (start) => startAgent(remote, bundle, start),
    get provisional() {
      return shell.trust?.provisional
    },
    isDirect: shell.isDirect,
    close: shell.close,
  }
}

async function openShell(target: Target, hooks: ConnectHooks): Promise<Shell> {
  if (target.connection === 'local') return localShell()
  const endpoint = resolveEndpoint(target)
  if (target.connection === 'openssh') return connectOpenSsh(endpoint, hooks)
  const { connectSsh2, NeedsOpenSsh } = await import('./ssh2/connect.ts')
  try {
    return await connectSsh2(endpoint, hooks)
  } catch (error) {
    if (!(error instanceof NeedsOpenSsh)) throw error
    hooks.emit({ type: 'debug', host: target.name, message: `Using OpenSSH, for ${error.message}.` })
    return connectOpenSsh(endpoint, hooks)
  }
}
