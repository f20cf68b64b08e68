// Service-account tokens, and the keys that sign them. No token leaves this file but inside its Secret.
import { createHash, createPublicKey, verify, type KeyObject } from 'node:crypto'
import { join } from 'node:path'
import { orUndefined } from '#lib/data.ts'
import type { Host } from '../api/host.ts'
import { flagList } from '../formats/flags.ts'
import type { Secret } from '../formats/kube-objects.ts'
import { readKubelet } from './kubelet.ts'
import { commandOf, findStaticPod, hostPathOf } from './static-pods.ts'
import { parseObject } from './yaml-object.ts'

export interface MountedToken {
  uid: string
  /** NAMESPACE/NAME */
  pod: string
  keyId: string
}

const PEM = /-----BEGIN [\s\S]+?-----END [A-Z ]+-----/g

/** As Kubernetes puts it in a token's `kid`. */
export function keyIdOf(key: KeyObject): string {
  return createHash('sha256')
    .update(key.export({ type: 'spki', format: 'der' }))
    .digest('base64url')
}

/** By the ids that tokens carry in their header. */
export function serviceAccountKeys(host: Host): { accepted: string[]; signing: { path: string; keyId: string }[] } {
  const signing = [
    ...keysOfFlag(host, 'kube-apiserver', 'service-account-signing-key-file'),
    ...keysOfFlag(host, 'kube-controller-manager', 'service-account-private-key-file'),
  ]
  return {
    accepted: acceptedKeys(host).map(keyIdOf),
    signing: signing.map(({ path, key }) => ({ path, keyId: keyIdOf(key) })),
  }
}

/** The token Secrets that none of this control plane's keys signed. */
export async function staleTokenSecrets(host: Host): Promise<Secret[]> {
  const keys = acceptedKeys(host)
  const fieldSelector = 'type=kubernetes.io/service-account-token'
  const secrets = keys.length > 0 ? await host.api().list<Secret>('/api/v1/secrets', { fieldSelector }) : []
  return secrets.filter(({ data }) => data?.token && !keys.some((key) => isSignedBy(key, atob(data.token!))))
}

/** The tokens in the volumes of this node's pods, each by the key that it names. */
export function mountedTokens(host: Host): MountedToken[] {
  const { files } = host
  const pods = join(readKubelet(host).rootDir, 'pods')
  const logFolders = files.list('/var/log/pods')
  return files.list(pods).flatMap((uid) => {
    const folder = (plugin: string) => join(pods, uid, `volumes/kubernetes.io~${plugin}`)
    const paths = (plugin: string) => files.list(folder(plugin)).map((name) => join(folder(plugin), name, 'token'))
    // Any other Secret may hold a token of another cluster.
    const tokens = [...paths('projected'), ...paths('secret').filter((path) => /-token-\w{5}\/token$/.test(path))]
    const pod =
      logFolders
        .find((name) => name.endsWith(`_${uid}`))
        ?.split('_', 2)
        .join('/') ?? uid
    return tokens.flatMap((path) => {
      const header = Buffer.from(files.readText(path)?.split('.')[0] ?? '', 'base64url').toString()
      const keyId = parseObject<{ kid?: string }>(header)?.kid
      return keyId ? { uid, pod, keyId } : []
    })
  })
}

function acceptedKeys(host: Host): KeyObject[] {
  return keysOfFlag(host, 'kube-apiserver', 'service-account-key-file').map(({ key }) => key)
}

/** The flag may be repeated, and each file may hold several keys. Of a private key it gives the public half. */
function keysOfFlag(host: Host, component: string, flag: string): { path: string; key: KeyObject }[] {
  const pod = findStaticPod(host, component)
  const paths = flagList(pod ? commandOf(pod.pod) : []).flatMap(([name, value]) =>
    name === flag ? hostPathOf(pod!, value) : [],
  )
  return paths.flatMap((path) =>
    (host.files.readText(path)?.match(PEM) ?? []).flatMap((pem) => {
      const key = orUndefined(() => createPublicKey(pem))
      return key ? { path, key } : []
    }),
  )
}

function isSignedBy(key: KeyObject, token: string): boolean {
  const [header = '', claims, signature = ''] = token.trim().split('.')
  const bits = /"alg":"[RE]S(384|512)"/.exec(Buffer.from(header, 'base64url').toString())?.[1] ?? 256
  try {
    const signed = Buffer.from(`${header}.${claims}`)
    return verify(`sha${bits}`, signed, { key, dsaEncoding: 'ieee-p1363' }, Buffer.from(signature, 'base64url'))
  } catch {
    // A signature of the wrong length for this kind of key.
    return false
  }
}
