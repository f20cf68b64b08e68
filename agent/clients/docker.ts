import { NodemendError } from '#lib/errors.ts'
import type { Container, Containers, Sandbox } from '../api/containers.ts'
import type { Host } from '../api/host.ts'
import { podOfContainer } from '../formats/kube-objects.ts'

interface Inspected {
  Id: string
  Created: string
  Path: string
  Args: string[]
  State: Record<'Status' | 'StartedAt' | 'FinishedAt' | 'Error', string> &
    Record<'Running' | 'OOMKilled', boolean> &
    Record<'Pid' | 'ExitCode', number>
  Config: { Env: string[] | null; Labels: Record<string, string> }
}

/** dockershim keeps a pod's annotations as labels with this prefix. */
const ANNOTATION = 'annotation.'
const GONE = /no such (?:container|object)/i

export function openDocker(host: Pick<Host, 'query'>): Containers {
  const docker = async (...args: string[]) => {
    const { rc, stdout, stderr } = await host.query(['docker', ...args], { timeout: 120 })
    if (rc === 0 || GONE.test(stderr)) return stdout
    throw new NodemendError('api-error', `docker ${args[0]} failed: ${stderr.trim()}`, {
      hint: 'Check that Docker runs, with `systemctl status docker`.',
    })
  }
  const inspect = async (...labels: string[]) => {
    const filters = labels.map((label) => `--filter=label=io.kubernetes.${label}`)
    const ids = (await docker('ps', '--all', '--quiet', ...filters)).split('\n').filter(Boolean)
    return ids.length > 0 ? (JSON.parse(await docker('inspect', ...ids)) as Inspected[]) : []
  }
  return {
    sandboxes: async () => (await inspect('docker.type=podsandbox')).map(toSandbox),
    async containers(...names) {
      // Docker's filters must all match, so it can pick only one name.
      const found = await inspect(
        'docker.type=container',
        ...(names.length === 1 ? [`container.name=${names[0]}`] : []),
      )
      const picked = found.map(toContainer).filter(({ name }) => names.length < 2 || names.includes(name))
      return picked.sort((a, b) => b.created - a.created)
    },
    stop: async (id, seconds) => void (await docker('stop', '-t', String(seconds), id)),
    remove: async (id) => void (await docker('rm', id)),
    removeSandbox: async (id) => void (await docker('rm', '--force', id)),
  }
}

function toSandbox(inspected: Inspected): Sandbox {
  return { ...common(inspected), ready: inspected.State.Running, labels: inspected.Config.Labels }
}

function toContainer(inspected: Inspected): Container {
  const { State, Config, Path, Args } = inspected
  return {
    ...common(inspected),
    sandboxId: Config.Labels['io.kubernetes.sandbox.id'] ?? '',
    name: Config.Labels['io.kubernetes.container.name'] ?? '',
    state: State.Running ? 'running' : State.Status === 'created' ? 'created' : 'exited',
    started: Math.max(0, Date.parse(State.StartedAt)),
    finished: Math.max(0, Date.parse(State.FinishedAt)),
    exitCode: State.ExitCode,
    reason: State.OOMKilled ? 'OOMKilled' : '',
    message: State.Error,
    pid: State.Pid || undefined,
    process: { args: [Path, ...Args], env: Config.Env ?? [] },
  }
}

function common({ Id, Created, Config }: Inspected) {
  const annotations = Object.entries(Config.Labels)
    .filter(([key]) => key.startsWith(ANNOTATION))
    .map(([key, value]) => [key.slice(ANNOTATION.length), value] as const)
  return {
    id: Id,
    pod: podOfContainer(Config.Labels),
    created: Date.parse(Created),
    annotations: Object.fromEntries(annotations),
  }
}
