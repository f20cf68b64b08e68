import { dirname, resolve } from 'node:path'
import { orUndefined } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import type { Files } from '../api/host.ts'
import { parseObject } from './yaml-object.ts'

export const ADMIN_CONF = '/etc/kubernetes/admin.conf'
/** Since 1.29 the first control plane has it. Its group, system:masters, needs no binding. */
export const SUPER_ADMIN_CONF = '/etc/kubernetes/super-admin.conf'

/** What the current context of a kubeconfig connects with. */
export interface Credentials {
  server?: string
  ca?: Buffer
  cert?: Buffer
  key?: Buffer
  token?: string
}

type Fields = Record<string, string | undefined>

export interface Kubeconfig {
  'current-context'?: string
  contexts?: { name: string; context?: Fields }[]
  clusters?: { name: string; cluster?: Fields }[]
  users?: { name: string; user?: Fields }[]
}

function currentContext(files: Files, path: string): Record<'cluster' | 'user', Fields> {
  const config = parseObject<Kubeconfig>(files.readText(path))
  if (!Array.isArray(config?.clusters)) {
    throw new NodemendError('task-failed', `${path} is missing or is not a kubeconfig`, {
      hint: 'Restore it, or write it again with `nodemend run fix-pki`.',
    })
  }
  const context = named(config.contexts, config['current-context'])?.context
  const cluster = named(config.clusters, context?.cluster)?.cluster ?? {}
  return { cluster, user: named(config.users, context?.user)?.user ?? {} }
}

/** The fields of its user, as they are written. */
export function userOf(files: Files, path: string): Fields {
  return currentContext(files, path).user
}

export function readCredentials(files: Files, path: string): Credentials {
  const { cluster, user } = currentContext(files, path)
  return credentialsOf(files, path, cluster, user)
}

export function credentialsOf(files: Files, path: string, cluster: Fields, user: Fields): Credentials {
  const pem = (fields: Fields, name: string) => {
    const [data, file] = [fields[`${name}-data`], fields[name]]
    return data ? Buffer.from(data, 'base64') : file ? files.read(resolve(dirname(path), file)) : undefined
  }
  return {
    server: cluster.server,
    ca: pem(cluster, 'certificate-authority'),
    cert: pem(user, 'client-certificate'),
    key: pem(user, 'client-key'),
    token: user.token,
  }
}

/** Undefined where the file is missing or damaged. */
export function serverOf(files: Files, path: string): string | undefined {
  return orUndefined(() => readCredentials(files, path).server)
}

function named<T extends { name: string }>(entries: T[] | undefined, name: string | undefined): T | undefined {
  return entries?.find((entry) => entry.name === name) ?? entries?.[0]
}
