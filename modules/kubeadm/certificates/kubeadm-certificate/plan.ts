import type { Host, Plan, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { editFields } from '#agent/formats/address-fields.ts'
import { certificatesIn, daysLeft, namesOf, withCertificate } from '#agent/formats/certificate.ts'
import { readCredentials } from '#agent/kubeadm/credentials.ts'
import { readCertificate, type CertificateFile } from '#agent/kubeadm/pki.ts'
import { withSigner, type Signer } from '#agent/kubeadm/signing.ts'
import { badArguments, NodemendError, refuse } from '#lib/errors.ts'
import { expiry } from '../expiry.ts'
import { isNameInUse, locateCertificate } from './locate.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.kubeadmCertificate>

const SERVING = ['apiserver', 'etcd-server', 'etcd-peer']

export const kubeadmCertificate: Planner<typeof specs.kubeadmCertificate> = (args, host) => {
  checkNames(args)
  const path = locateCertificate(host, args.name)
  if (!path) return { result: { skipped: true, msg: `This host has no use for the certificate ${args.name}` } }
  const result = () => describe(read(host, args, path))
  if (args.state === 'info') return { result }
  return withSigner(args, host, (signer): Plan => {
    const file = read(host, args, path)
    const write = rename(args, host, file, signer) ?? renew(args, host, file, signer)
    return { changes: write ? [{ kind: 'write', ...write }] : [], result }
  })
}

function checkNames({ name, add_sans, remove_sans }: Args): void {
  const both = add_sans.find((each) => remove_sans.includes(each))
  if (both) throw badArguments(`${both} is in add_sans and in remove_sans`, 'Keep one.')
  if (SERVING.includes(name) || add_sans.length + remove_sans.length === 0) return
  throw new NodemendError('invalid-argument', `${name} is a client's certificate, which has no host names`, {
    hint: `Only these have: ${SERVING.join(', ')}.`,
  })
}

/** For a kubeconfig, `text` is the PEM of its current user. */
function read(host: Host, { name }: Args, path: string): CertificateFile {
  const text = name.endsWith('.conf') ? readCredentials(host.files, path).cert?.toString() : undefined
  const [certificate] = certificatesIn(text)
  const file = certificate ? { path, text: text!, certificate } : readCertificate(host, path)
  return file ?? refuse(`${path} holds no certificate`, 'Restore it, or make a new one with `kubeadm init phase`.')
}

/** The copy has a new term too. */
function rename({ name, add_sans, remove_sans }: Args, host: Host, file: CertificateFile, signer: Signer) {
  const names = namesOf(file.certificate)
  const needed = remove_sans.find((each) => names.includes(each) && isNameInUse(host, name, each))
  if (needed)
    refuse(`Clients reach this host as ${needed}, so ${file.path} must keep that name`, 'Move them off it first.')
  return signer.withNames(file, [...names.filter((each) => !remove_sans.includes(each)), ...add_sans])
}

function renew({ name, force, within_days }: Args, host: Host, file: CertificateFile, signer: Signer) {
  const { path, text, certificate } = file
  if (!force && daysLeft(certificate) >= within_days) return undefined
  const copy =
    signer.reissue(certificate, path) ??
    refuse(
      `${path} must be renewed, and ${signer.lackOfKey(certificate)}`,
      'Add the host that has the key to the inventory.',
    )
  const pem = withCertificate(text, copy)
  return { path, content: name.endsWith('.conf') ? embed(host, path, text, pem) : pem, why: expiry(certificate) }
}

function embed({ files }: Host, path: string, old: string, pem: string): string {
  let found = false
  const content = editFields(
    files.readText(path)!,
    (field) => field.endsWith('.user.client-certificate-data'),
    (data) => {
      if (Buffer.from(data, 'base64').toString() !== old) return data
      found = true
      return Buffer.from(pem).toString('base64')
    },
  )
  return found
    ? content
    : refuse(`${path} keeps its certificate in another file`, 'Renew that with `renew_certificates`.')
}

function describe({ path, certificate }: CertificateFile) {
  return {
    path,
    subject: certificate.subject?.replaceAll('\n', ', '),
    issuer: certificate.issuer?.replaceAll('\n', ', '),
    not_after: new Date(certificate.validTo).toISOString(),
    days_left: Math.floor(daysLeft(certificate)),
    sans: namesOf(certificate),
  }
}
