import { endpointOf, socketFor } from './kubeadm.ts'
import type { ClusterView, ResetRecord } from './model.ts'
import { publicKeyHash } from './pki.ts'

export function joinConfiguration(
  record: Pick<ResetRecord, 'name' | 'kubeletFlags' | 'controlPlane' | 'node' | 'criSocket'>,
  { view, token, certificate_key }: { view: ClusterView; token: string; certificate_key?: string },
  minor: number,
  { discoveryFile, patches }: { discoveryFile?: string; patches?: string } = {},
) {
  const { name, kubeletFlags, controlPlane, node } = record
  const flagsAsList = kubeletFlags.map(([flag, value]) => ({ name: flag, value }))
  const caCertHashes = [`sha256:${publicKeyHash(view.ca)}`]
  return {
    apiVersion: configVersion(minor),
    kind: 'JoinConfiguration',
    discovery: discoveryFile
      ? { file: { kubeConfigPath: discoveryFile }, tlsBootstrapToken: token }
      : { bootstrapToken: { apiServerEndpoint: endpointOf(view), token, caCertHashes } },
    nodeRegistration: {
      name,
      criSocket: socketFor(record.criSocket, minor),
      // The Node has them already. Here they would become a flag of kubelet's for good.
      taints: node && [],
      kubeletExtraArgs: minor >= 31 ? flagsAsList : Object.fromEntries(kubeletFlags),
    },
    controlPlane: controlPlane && { localAPIEndpoint: controlPlane, certificateKey: certificate_key },
    patches: patches && { directory: patches },
  }
}

/** The newest version of its configuration that this kubeadm reads. */
function configVersion(minor: number): string {
  return `kubeadm.k8s.io/v1beta${minor >= 31 ? 4 : minor >= 22 ? 3 : 2}`
}
