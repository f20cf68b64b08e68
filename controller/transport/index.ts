import { packagePath } from '../paths.ts'
import type { ConnectHooks, Connection } from './connection.ts'
import { resolveEndpoint } from './endpoint.ts'
import { execute } from './exec.ts'
import { localShell } from './local.ts'
import { connectOpenSsh } from './openssh.ts'
import type { Shell } from './shell.ts'
import { startAgent } from './start-agent.ts'
import type { Target } from './target.ts'

export { fetchRuntime, PLATFORMS } from './bun.ts'
export { agentStatus, uninstallAgent, type AgentStatus, type Uninstalled } from './installation.ts'
export { resolveTarget, type Target } from './target.ts'

export async function connect(
  target: Target,
  hooks: ConnectHooks,
  bundle = packagePath('dist/agent.cjs'),
): Promise<Connection> {
  const shell = await openShell(target, hooks)
  const link = { shell, target, emit: hooks.emit }
  return {
    exec: (command, options) => execute(link, command, options),
    startAgent: ({ asRoot }) => startAgent(link, bundle, asRoot),
    get provisional() {
      return shell.trust?.provisional
    },
    close: shell.close,
  }
}

async function openShell(target: Target, hooks: ConnectHooks): Promise<Shell> {
  if (target.connection === 'local') return localShell()
  const endpoint = resolveEndpoint(target)
  if (target.connection === 'openssh') return connectOpenSsh(endpoint, hooks)
  const { connectSsh2, NeedsOpenSsh } = await import('./ssh2.ts')
  try {
    return await connectSsh2(endpoint, hooks)
  } catch (error) {
    if (!(error instanceof NeedsOpenSsh)) throw error
    hooks.emit({ type: 'debug', host: target.name, message: `Using OpenSSH, for ${error.message}.` })
    return connectOpenSsh(endpoint, hooks)
  }
}
