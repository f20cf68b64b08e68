// A cluster that a task names by a kubeconfig, in place of the host's own. Its address is the server's URL, with the
// kubeconfig and the context after a `#`. The journal keeps that, so a rollback cannot go to another server.
import { NodemendError, refuse } from '#lib/errors.ts'
import type { Files } from '../api/host.ts'
import { credentialsOf, type Kubeconfig } from './credentials.ts'
import { parseObject } from './yaml-object.ts'

export interface Choice {
  kubeconfig: string
  /** By default, the current one. */
  context?: string
  insecure?: boolean
}

/** Each would change whom the server takes the client for, or the way to it. */
const UNSUPPORTED = ['exec', 'auth-provider', 'username', 'as', 'as-groups', 'proxy-url']

export function addressOf(files: Files, choice: Choice): string {
  const { server, context } = readChoice(files, choice)
  const fields = { kubeconfig: files.absolute(choice.kubeconfig), context, ...(choice.insecure && { insecure: 'yes' }) }
  return `${server}#${new URLSearchParams(fields).toString()}`
}

/** Undefined for a plain path, which stands for the host's own API server. */
export function serverIn(address: string | undefined): string | undefined {
  return /^https?:[^#]*/.exec(address ?? '')?.[0]
}

export function openAddress(files: Files, address: string) {
  const fields = Object.fromEntries(new URLSearchParams(address.slice(address.indexOf('#') + 1)))
  const { kubeconfig = '', context, insecure } = fields
  const { server, cluster, user } = readChoice(files, { kubeconfig, context })
  if (server !== serverIn(address))
    refuse(`${kubeconfig} now leads to ${server}, and not to ${serverIn(address)}`, 'Put the earlier file back.')
  const {
    ca,
    cert,
    key,
    token = user.tokenFile && files.readText(user.tokenFile)?.trim(),
  } = credentialsOf(files, kubeconfig, cluster, user)
  const rejectUnauthorized = !insecure && String(cluster['insecure-skip-tls-verify']) !== 'true'
  return {
    origin: server,
    kubeconfig,
    token,
    tls: { ca, cert, key, rejectUnauthorized, servername: cluster['tls-server-name'] },
  }
}

/** No entry stands in for one that is missing, since it could be another cluster's. */
function readChoice(files: Files, { kubeconfig: path, context: given }: Choice) {
  const config = parseObject<Kubeconfig>(files.readText(path))
  if (!Array.isArray(config?.clusters)) {
    // In a preview, an earlier task may be the one that writes it.
    throw new NodemendError('api-unreachable', `${path} is missing on this host, or is not a kubeconfig`, {
      hint: 'Set `kubeconfig` to one file on the host that runs the task.',
    })
  }
  const context = given ?? config['current-context'] ?? ''
  const chosen = config.contexts?.find(({ name }) => name === context)?.context
  const cluster = config.clusters.find(({ name }) => name === chosen?.cluster)?.cluster
  if (!chosen || !cluster?.server || !/^https?:\/\/[^#]+$/.test(cluster.server))
    refuse(`${path} has no context \`${context}\` with a server`, 'Set `context` to one that it has.')
  const user = config.users?.find(({ name }) => name === chosen.user)?.user ?? {}
  const unsupported = UNSUPPORTED.find((name) => user[name] ?? cluster[name])
  if (unsupported) {
    refuse(
      `the context \`${context}\` of ${path} uses \`${unsupported}\`, which is not supported`,
      'Use one with a client certificate or a token, or run kubectl with `command`.',
    )
  }
  return { server: cluster.server.replace(/\/+$/, ''), context, cluster, user }
}
