import { NodemendError } from '../../../../protocol/errors.ts'
import type * as specs from '../../../../protocol/modules/addresses.ts'
import type { ArgsOf } from '../../../../protocol/modules/spec.ts'
import type { Signing } from '../../../../protocol/signing.ts'
import { KUBEADM_CONFIG, readClusterConfiguration } from '../../../cluster/kubeadm-config.ts'
import { fileOfFlag, readCertificate } from '../../../cluster/pki.ts'
import { withSigner, type Signer } from '../../../cluster/signing.ts'
import { findStaticPod, flagsOf, localOrigin } from '../../../cluster/static-pods.ts'
import { parseAddress, splitHostPort } from '../../../formats/address.ts'
import { namesOf } from '../../../formats/certificate.ts'
import { appendItem } from '../../../formats/yaml-edit.ts'
import type { Host } from '../../../host/host.ts'
import type { Module, Plan, Planner } from '../../module.ts'

type Args = ArgsOf<typeof specs.apiServerSans> & Signing

export const apiServerSans: Planner<Args> = (args, host) =>
  withSigner(args, host, (signer) => addNames(args, host, signer))

function addNames({ sans, preflight }: Args, host: Host, signer: Signer): Plan {
  const pod = findStaticPod(host, 'kube-apiserver')
  if (!pod) return { result: { skipped: true, msg: 'This host runs no API server' } }
  const path = fileOfFlag(host, pod.name, 'tls-cert-file')
  const file = readCertificate(host, path)
  if (!file)
    throw new NodemendError('refused', `${path ?? "The API server's --tls-cert-file"} holds no certificate`, {
      hint: 'Restore it first.',
    })
  const write = signer.withNames(file, [...namesOf(file.certificate), ...sans])
  if (preflight) return {}

  const flags = flagsOf(pod)
  const { host: address, port = '443' } = splitHostPort(
    new URL(localOrigin(flags['bind-address'], flags['secure-port'] ?? '6443')).host,
  )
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

export const kubeadmConfigSans: Module<typeof specs.kubeadmConfigSans> = async ({ sans, preflight }, host) => {
  const stored = await readClusterConfiguration(host)
  if (!stored) return { warnings: preflight ? [] : ['The cluster has no kubeadm-config to keep the names in.'] }
  const present = (stored.config.apiServer?.certSANs ?? []).map(
    (name) => parseAddress(name)?.text ?? name.toLowerCase(),
  )
  const added = [...new Set(sans)].filter((name) => !present.includes(name))
  const to = added.reduce((text, name) => appendItem(text, ['apiServer', 'certSANs'], name), stored.text)
  if (preflight || added.length === 0) return {}
  const edits = [{ at: ['data', 'ClusterConfiguration'], from: stored.text, to }]
  return { changes: [{ kind: 'api-patch', path: KUBEADM_CONFIG, edits, why: `add ${added.join(', ')}` }] }
}
