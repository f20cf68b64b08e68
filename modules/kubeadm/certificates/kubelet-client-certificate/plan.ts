// The new key is made on the node and stays there. Only certificates and public keys travel.
import { createPublicKey, generateKeyPairSync, sign, verify, X509Certificate } from 'node:crypto'
import { dirname, join, resolve } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { editFields } from '#agent/formats/address-fields.ts'
import { certificatesIn, daysLeft } from '#agent/formats/certificate.ts'
import { reissue } from '#agent/formats/reissue.ts'
import { scalarsOf } from '#agent/formats/yaml-edit.ts'
import { readCredentials } from '#agent/kubeadm/credentials.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { authorityFiles, privateKeyIn } from '#agent/kubeadm/pki.ts'
import { defineNote } from '#agent/kubeadm/repair-state.ts'
import { serviceRuns } from '#agent/kubeadm/running-service.ts'
import { isNoNode } from '#agent/kubeadm/serving.ts'
import { Signer } from '#agent/kubeadm/signing.ts'
import { refuse } from '#lib/errors.ts'
import { isText, shape } from '#lib/shape.ts'
import { expiry } from '../expiry.ts'
import type * as specs from './spec.ts'

const NOTE = defineNote('kubelet-renewal.json', 1, shape({ key: isText }))

export const kubeletRenewalRequest: Planner<typeof specs.kubeletRenewalRequest> = (args, host) => {
  if (isNoNode(host)) return { result: { skipped: true, msg: 'This host is not a node' } }
  const { certificate, key } = currentPair(host)
  if (args.preflight || daysLeft(certificate) >= args.within_days) return {}
  const newKey = privateKeyIn(pendingKey(host)) ?? generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey
  const publicKey = String(createPublicKey(newKey).export({ type: 'spki', format: 'pem' }))
  const proof = sign('sha256', Buffer.from(publicKey), key).toString('base64')
  return {
    changes: NOTE.write(host, { key: String(newKey.export({ type: 'sec1', format: 'pem' })) }),
    result: { request: { certificate: certificate.toString(), public_key: publicKey, proof } },
  }
}

/** Only for whoever holds the key of a node certificate from this CA, so that no node can ask for another's name. */
export const signKubeletRenewal: Planner<typeof specs.signKubeletRenewal> = ({ request, hasValidCa }, host) => {
  const old = new X509Certificate(request.certificate)
  const isNode = /^O=system:nodes\nCN=system:node:[^\n]+$/.test(old.subject) && !old.ca
  const [clusterCa] = authorityFiles(host)
  const fromCluster = clusterCa && old.verify(clusterCa.certificate.publicKey)
  const hasOldKey = () =>
    verify('sha256', Buffer.from(request.public_key), old.publicKey, Buffer.from(request.proof, 'base64'))
  if (!isNode || !fromCluster || !hasOldKey()) {
    refuse(
      `The request for ${old.subject.replace('\n', ', ')} does not come from a node of this cluster`,
      'Join that node again, with reset-and-rejoin.',
    )
  }
  const signer = new Signer(host, { hasValidCa })
  const authority = signer.authorityOf(old, "kubelet's client certificate")
  if (!authority) {
    const what = `The client certificate of ${old.subject.replace(/.*system:node:/s, '')}'s kubelet`
    return { warnings: [`${what} is left alone, since ${signer.lackOfKey(old)}: ${expiry(old)}.`] }
  }
  return { result: { certificate: reissue(old, authority, { publicKey: createPublicKey(request.public_key) }) } }
}

export const kubeletClientCertificate: Planner<typeof specs.kubeletClientCertificate> = ({ certificate }, host) => {
  if (isNoNode(host)) return { result: { skipped: true, msg: 'This host is not a node' } }
  const pem = pendingKey(host)
  const key = privateKeyIn(pem)
  const current = currentPair(host).certificate
  const installed = key && current.checkPrivateKey(key)
  if (!certificate && !installed) return {}
  const waits = [serviceRuns(host, 'kubelet')]
  const given = certificate ? new X509Certificate(certificate) : undefined
  // A run that broke off during the wait asks again, with all else done.
  if (!key && given?.raw.equals(current.raw)) return { waits }
  if (!key || (given && !given.checkPrivateKey(key))) {
    refuse('That certificate is not for the key that this node made', 'Run the playbook again.')
  }
  // The key stays on record until kubelet has been restarted, so a run that breaks off in between is finished by the next.
  const changes: Change[] = [
    ...(certificate ? install(host, certificate, pem!, expiry(current)) : []),
    { kind: 'unit', action: 'restart', name: 'kubelet' },
    ...NOTE.remove(host),
  ]
  return { changes, waits }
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
    const date = new Date(new X509Certificate(certificate).validFrom).toISOString().slice(0, 19).replace(/\D/g, '-')
    const dated = join(dirname(certificateFile), `kubelet-client-${date}.pem`)
    return [
      { kind: 'write', path: dated, content: certificate + key, mode: 0o600, why },
      { kind: 'link', path: certificateFile, target: dated },
    ]
  }
  if (certificateFile || keyFile) {
    refuse(
      `${kubeconfig} keeps certificate and key apart, so they cannot be replaced in one step`,
      'Point both at /var/lib/kubelet/pki/kubelet-client-current.pem, as kubeadm does.',
    )
  }
  const embed = (config: string, field: string, pem: string) => {
    const [isField, encoded] = [(at: string) => at.endsWith(field), Buffer.from(pem).toString('base64')]
    return editFields(config, isField, () => encoded)
  }
  const content = embed(embed(text, 'client-certificate-data', certificate), 'client-key-data', key)
  return [{ kind: 'write', path: kubeconfig, content, why }]
}

function currentPair(host: Host) {
  const { kubeconfig } = readKubelet(host)
  const credentials = readCredentials(host.files, kubeconfig)
  const [certificate] = certificatesIn(credentials.cert?.toString())
  const key = privateKeyIn(credentials.key)
  if (certificate && key) return { certificate, key }
  refuse(`${kubeconfig} leads to no client certificate and key`, 'Join the node again, with reset-and-rejoin.')
}

function pendingKey(host: Host): string | undefined {
  return NOTE.read(host)?.key
}
