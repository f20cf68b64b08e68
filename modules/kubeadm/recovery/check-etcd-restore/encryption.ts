// Whether this host's API server could read what a snapshot holds. Most keys are called key1, so each one is tried.
import { createDecipheriv, type CipherGCMTypes } from 'node:crypto'
import { secretbox } from '@noble/ciphers/salsa.js'
import type { HasFiles } from '#agent/api/host.ts'
import { fileOfFlag } from '#agent/kubeadm/pki.ts'
import { isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { orUndefined } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { ENCRYPTED, type StoredSample } from '#lib/etcd/snapshot-facts.ts'

type Provider = Record<string, { name?: string; keys?: { name?: string; secret?: string }[] } | null | undefined>

interface EncryptionConfig {
  resources?: { resources?: string[]; providers?: Provider[] }[]
}

const FLAG = 'encryption-provider-config'
const TAG_BYTES = 16

/** Each throws, or gives noise, for a wrong key. */
const CIPHERS: Record<string, (secret: Buffer, data: Buffer, key: string) => Uint8Array> = {
  aescbc(secret, data) {
    const cipher = createDecipheriv(`aes-${secret.length * 8}-cbc`, secret, data.subarray(0, 16))
    return Buffer.concat([cipher.update(data.subarray(16)), cipher.final()])
  },
  aesgcm(secret, data, key) {
    const cipher = createDecipheriv(`aes-${secret.length * 8}-gcm` as CipherGCMTypes, secret, data.subarray(0, 12))
    cipher.setAAD(Buffer.from(key)).setAuthTag(data.subarray(-TAG_BYTES))
    return Buffer.concat([cipher.update(data.subarray(12, -TAG_BYTES)), cipher.final()])
  },
  secretbox: (secret, data) => secretbox(secret, data.subarray(0, 24)).open(data.subarray(24)),
}

export function requireKeys(host: HasFiles, samples: StoredSample[]): void {
  if (!isControlPlane(host)) return
  const path = fileOfFlag(host, 'kube-apiserver', FLAG)
  const config = (path && parseObject<EncryptionConfig>(host.files.readText(path))) || {}
  const unread = samples.find((sample) => !canRead(config, sample))
  if (!unread) return
  if (unread.provider === 'identity') {
    refuse(
      `The backup has Secrets that are not encrypted, and ${path} accepts none such`,
      'Add `- identity: {}` as its last provider on every control plane.',
    )
  }
  const [cipher, , name] = unread.provider.split(':')
  refuse(
    `The backup is encrypted with the ${cipher} key ${name}, and ${path ? `${path} lacks that key, or has another by its name` : `the API server has no --${FLAG}`}`,
    'Add that key as the last one on every control plane. An archive of backup-etcd has the file of its time under files/.',
  )
}

function canRead({ resources = [] }: EncryptionConfig, { provider, key, value }: StoredSample): boolean {
  if (provider === 'identity') {
    const own = resources.find((entry) => entry.resources?.some((name) => ['secrets', '*.', '*.*'].includes(name)))
    return own?.providers?.some((each) => 'identity' in each) ?? true
  }
  const [cipher = '', , name] = provider.split(':')
  const settings = resources.flatMap(({ providers = [] }) => providers.flatMap((each) => each[cipher] ?? []))
  // Only the KMS itself could tell more.
  if (!Object.hasOwn(CIPHERS, cipher)) return settings.some((each) => each.name === name)
  const data = Buffer.from(value, 'base64').subarray(`${ENCRYPTED}${provider}:`.length)
  const opens = (secret = '') => isObject(orUndefined(() => CIPHERS[cipher]!(Buffer.from(secret, 'base64'), data, key)))
  return settings.flatMap(({ keys = [] }) => keys).some((each) => String(each.name) === name && opens(each.secret))
}

/** In protobuf or in JSON. */
function isObject(plain: Uint8Array | undefined): boolean {
  const start = Buffer.from(plain?.subarray(0, 4) ?? []).toString('latin1')
  return start === 'k8s\0' || /^\{"\w/.test(start)
}
