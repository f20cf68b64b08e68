// The new key is made on the node and stays there. Only certificates and public keys travel.
import { createPublicKey, generateKeyPairSync, sign, verify, X509Certificate } from 'node:crypto'
import { dirname, join, resolve } from 'node:path'
import type { Change } from '../../../../protocol/change.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import type * as specs from '../../../../protocol/modules/addresses.ts'
import { readCredentials } from '../../../cluster/credentials.ts'
import { readKubelet } from '../../../cluster/kubelet.ts'
import { notePath, readNote, writeNote } from '../../../cluster/notes.ts'
import { authorityFiles, privateKeyIn } from '../../../cluster/pki.ts'
import { serviceRuns } from '../../../cluster/running-service.ts'
import { isNoNode } from '../../../cluster/serving.ts'
import { Signer } from '../../../cluster/signing.ts'
import { editFields } from '../../../formats/address-fields.ts'
import { certificatesIn, daysLeft, reissue } from '../../../formats/certificate.ts'
import { scalarsOf } from '../../../formats/yaml-edit.ts'
import type { Host } from '../../../host/host.ts'
import type { Module } from '../../module.ts'
import { expiry } from './renew.ts'

const NOTE = 'kubelet-renewal.json'

export const kubeletRenewalRequest: Module<typeof specs.kubeletRenewalRequest> = ({ within_days, preflight }, host) => {
  if (isNoNode(host)) return { result: { skipped: true, msg: 'This host is not a node' } }
  const { certificate, key } = currentPair(host)
  if (preflight || daysLeft(certificate) >= within_days) return {}
  const newKey = privateKeyIn(pendingKey(host)) ?? generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey
  const publicKey = String(createPublicKey(newKey).export({ type: 'spki', format: 'pem' }))
  const proof = sign('sha256', Buffer.from(publicKey), key).toString('base64')
  return {
    changes: writeNote(host, NOTE, { key: String(newKey.export({ type: 'sec1', format: 'pem' })) }),
    result: { request: { certificate: certificate.toString(), public_key: publicKey, proof } },
  }
}

/** Only for whoever holds the key of a node certificate from this CA, so that no node can ask for another's name. */
export const signKubeletRenewal: Module<typeof specs.signKubeletRenewal> = ({ request }, host) => {
  const old = new X509Certificate(request.certificate)
  const isNode = /^O=system:nodes\nCN=system:node:[^\n]+$/.test(old.subject) && !old.ca
  const fromCluster = authorityFiles(host)
    .slice(0, 1)
    .some(({ certificate }) => old.verify(certificate.publicKey))
  if (
    !isNode ||
    !fromCluster ||
    !verify('sha256', Buffer.from(request.public_key), old.publicKey, Buffer.from(request.proof, 'base64'))
  ) {
    throw new NodemendError(
      'refused',
      `The request for ${old.subject.replace('\n', ', ')} does not come from a node of this cluster`,
      {
        hint: 'Join that node again, with reset-and-rejoin.',
      },
    )
  }
  const signer = new Signer(host)
  const authority = signer.authorityOf(old, "kubelet's client certificate")
  if (!authority) {
    const what = `The client certificate of ${old.subject.replace(/.*system:node:/s, '')}'s kubelet`
    return { warnings: [`${what} is left alone, since ${signer.lackOfKey(old)}: ${expiry(old)}.`] }
  }
  return { result: { certificate: reissue(old, authority, { publicKey: createPublicKey(request.public_key) }) } }
}

export const kubeletClientCertificate: Module<typeof specs.kubeletClientCertificate> = ({ certificate }, host) => {
  if (isNoNode(host)) return { result: { skipped: true, msg: 'This host is not a node' } }
  const pem = pendingKey(host)
  const key = privateKeyIn(pem)
  const current = currentPair(host).certificate
  const installed = key && current.checkPrivateKey(key)
  if (!certificate && !installed) return {}
  if (!key || (certificate && !new X509Certificate(certificate).checkPrivateKey(key))) {
    throw new NodemendError('refused', 'That certificate is not for the key that this node made', {
      hint: 'Run the playbook again.',
    })
  }
  // The key stays on record until kubelet has been restarted, so a run that breaks off in between is finished by the next.
  const changes: Change[] = [
    ...(certificate ? install(host, certificate, pem!, expiry(current)) : []),
    { kind: 'unit', action: 'restart', name: 'kubelet' },
    { kind: 'remove', path: notePath(host, NOTE), bookkeeping: true },
  ]
  return { changes, waits: [serviceRuns(host, 'kubelet')] }
}

function install(host: Host, certificate: string, key: string, why: string): Change[] {
  const { kubeconfig } = readKubelet(host)
  const text = host.files.readText(kubeconfig)!
  const fileOf = (field: string) => {
    const value = scalarsOf(text).find(({ path }) => path.at(-1) === field)?.value
    return value && resolve(dirname(kubeconfig), value)
  }
  const [certificateFile, keyFile] = [fileOf('client-certificate'), fileOf('client-key')]
  if (certificateFile && certificateFile === keyFile) {
    // As kubelet's own rotation does it: a dated file, and a link to the latest.
    const dated = join(
      dirname(certificateFile),
      `kubelet-client-${new Date(new X509Certificate(certificate).validFrom).toISOString().slice(0, 19).replace(/\D/g, '-')}.pem`,
    )
    return [
      { kind: 'write', path: dated, content: certificate + key, mode: 0o600, why },
      { kind: 'link', path: certificateFile, target: dated },
    ]
  }
  if (certificateFile || keyFile) {
    throw new NodemendError(
      'refused',
      `${kubeconfig} keeps certificate and key apart, so they cannot be replaced in one step`,
      {
        hint: 'Point both at /var/lib/kubelet/pki/kubelet-client-current.pem, as kubeadm does.',
      },
    )
  }
  const embed = (config: string, field: string, pem: string) =>
    editFields(
      config,
      (at) => at.endsWith(field),
      () => Buffer.from(pem).toString('base64'),
    )
  return [
    {
      kind: 'write',
      path: kubeconfig,
      content: embed(embed(text, 'client-certificate-data', certificate), 'client-key-data', key),
      why,
    },
  ]
}

function currentPair(host: Host) {
  const { kubeconfig } = readKubelet(host)
  const credentials = readCredentials(host.files, kubeconfig)
  const [certificate] = certificatesIn(credentials.cert?.toString())
  const key = privateKeyIn(credentials.key)
  if (certificate && key) return { certificate, key }
  throw new NodemendError('refused', `${kubeconfig} leads to no client certificate and key`, {
    hint: 'Join the node again, with reset-and-rejoin.',
  })
}

function pendingKey(host: Host): string | undefined {
  return readNote<{ key: string }>(host, NOTE)?.key
}
