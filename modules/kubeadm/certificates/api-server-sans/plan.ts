import type { Host, Plan, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { splitHostPort } from '#agent/formats/address.ts'
import { namesOf } from '#agent/formats/certificate.ts'
import { fileOfFlag, readCertificate } from '#agent/kubeadm/pki.ts'
import { withSigner, type Signer } from '#agent/kubeadm/signing.ts'
import { apiServerOrigin, findStaticPod, flagsOf } from '#agent/kubeadm/static-pods.ts'
import { refuse } from '#lib/errors.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.apiServerSans>

export const apiServerSans: Planner<typeof specs.apiServerSans> = (args, host) =>
  withSigner(args, host, (signer) => addNames(args, host, signer))

function addNames({ sans, preflight }: Args, host: Host, signer: Signer): Plan {
  const pod = findStaticPod(host, 'kube-apiserver')
  if (!pod) return { result: { skipped: true, msg: 'This host runs no API server' } }
  const path = fileOfFlag(host, pod.name, 'tls-cert-file')
  const file = readCertificate(host, path)
  if (!file) refuse(`${path ?? "The API server's --tls-cert-file"} holds no certificate`, 'Restore it first.')
  const write = signer.withNames(file, [...namesOf(file.certificate), ...sans])
  if (preflight) return {}

  const { host: address, port = '443' } = splitHostPort(new URL(apiServerOrigin(flagsOf(pod))).host)
  const until = async () => {
    const served = namesOf(await host.network().servedCertificate(address, Number(port)))
    return sans.every((name) => served.includes(name)) || 'it still serves the old one'
  }
  // It reloads its certificate by itself, within a minute.
  return {
    changes: write ? [{ kind: 'write', ...write }] : [],
    waits: [{ what: 'the API server to serve the new certificate', timeout: 120, until }],
  }
}
