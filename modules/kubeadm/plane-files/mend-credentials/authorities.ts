import { createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto'
import { join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { certificatesIn, daysLeft } from '#agent/formats/certificate.ts'
import { issue, type Authority, type Leaf } from '#agent/formats/reissue.ts'
import { isIssuedBy } from '#agent/kubeadm/credential-faults.ts'
import { readCredentials } from '#agent/kubeadm/credentials.ts'
import { kubeadmsPkiDir, LEAVES } from '#agent/kubeadm/kubeadm-pki.ts'
import { kubeletClientPem, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { kubeconfigFiles, privateKeyIn } from '#agent/kubeadm/pki.ts'
import { textOfFile } from '#agent/os/files.ts'
import { orUndefined } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import type { Loan } from './spec.ts'

/** A CA's file, such as `etcd/ca.crt`. A copy stands in for a lost one if it fits the host's key or leaves. */
export function authorityText(host: Host, name: string, loans: Loan[] = []): string | undefined {
  const read = (file: string) => textOfFile(host.files, join(kubeadmsPkiDir(host), file))
  if (certificatesIn(read(name)).length > 0) return read(name)
  const kubeconfigs = name === 'ca.crt' ? kubeconfigFiles(host).filter(({ personal }) => !personal) : []
  const embedded = kubeconfigs.flatMap(({ path }) => orUndefined(() => readCredentials(host.files, path)) ?? [])
  const leaves = [
    ...Object.entries(LEAVES).map(([leaf, { ca }]) => (`${ca}.crt` === name ? read(`${leaf}.crt`) : undefined)),
    ...embedded.map(({ cert }) => cert?.toString()),
    name === 'ca.crt' ? textOfFile(host.files, kubeletClientPem(readKubelet(host))) : undefined,
  ].flatMap((text) => certificatesIn(text))
  const key = privateKeyIn(read(name.replace(/crt$/, 'key')))
  const fitting = (text: string | undefined) =>
    certificatesIn(text).filter((ca) => ca.ca && (key ? ca.checkPrivateKey(key) : isIssuedBy(leaves, [ca])))
  const own = embedded.map(({ ca }) => ca?.toString()).find((text) => fitting(text).length > 0)
  // Another host could add a CA of its own to the file, or put the right key into a certificate that it has made.
  const lent = loans.flatMap(({ authorities }) => fitting(authorities[name])).find((ca) => ca.verify(ca.publicKey))
  return own ?? lent?.toString()
}

/** Undefined if the host lacks its key. */
export function signerOf(host: Host, name: string, text: string | undefined): Authority | undefined {
  const key = privateKeyIn(textOfFile(host.files, join(kubeadmsPkiDir(host), name.replace(/crt$/, 'key'))))
  const certificate = key && certificatesIn(text).find((ca) => ca.checkPrivateKey(key))
  if (certificate && daysLeft(certificate) < 0) refuse(`The CA ${name} has expired`, 'Run renew-ca first.')
  return certificate && { certificate, key }
}

/** With a new key of the CA's kind, in PEM. */
export function newPair(leaf: Omit<Leaf, 'publicKey'>, authority: Authority): { cert: string; key: string } {
  const key = newKey(authority.key.asymmetricKeyDetails?.modulusLength)
  return { cert: issue({ ...leaf, publicKey: createPublicKey(key) }, authority), key }
}

export function newKey(rsaBits?: number): string {
  const { privateKey } = rsaBits
    ? generateKeyPairSync('rsa', { modulusLength: rsaBits })
    : generateKeyPairSync('ec', { namedCurve: 'P-256' })
  return String(privateKey.export({ type: rsaBits ? 'pkcs1' : 'sec1', format: 'pem' }))
}

export function publicPem(key: string | KeyObject): string {
  return String(createPublicKey(key).export({ type: 'spki', format: 'pem' }))
}

export function nodeLeaf(node: string): Omit<Leaf, 'publicKey'> {
  return { commonName: `system:node:${node}`, organization: 'system:nodes', usages: ['client'], names: [] }
}
