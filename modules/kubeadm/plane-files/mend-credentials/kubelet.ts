// kubelet's kubeconfig, and the file with its certificate and key. A new key is made on the node and stays there.
import { dirname, join } from 'node:path'
import type { Change, Host } from '#agent/api/plan.ts'
import { certificatesIn, daysLeft } from '#agent/formats/certificate.ts'
import { isIssuedBy } from '#agent/kubeadm/credential-faults.ts'
import { kubeletClientPem, nodeName, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { privateKeyIn } from '#agent/kubeadm/pki.ts'
import { defineNote } from '#agent/kubeadm/repair-state.ts'
import { textOfFile } from '#agent/os/files.ts'
import { refuse } from '#lib/errors.ts'
import { isText, shape } from '#lib/shape.ts'
import { newPair, nodeLeaf, signerOf } from './authorities.ts'
import { kubeconfigText, serverFor, sharesCa } from './kubeconfigs.ts'
import type { Loan } from './spec.ts'
import { put } from './writes.ts'

/** Between the question and the answer. */
export const NEW_KEY = defineNote('kubelet-new-key.json', 1, shape({ key: isText }))

/** The one that is in use, or else the newest that kubelet has left beside it. */
export function findUsablePem(host: Host, ca: string | undefined): string | undefined {
  const current = kubeletClientPem(readKubelet(host))
  const dated = host.files.list(dirname(current)).filter((name) => /^kubelet-client-\d.*\.pem$/.test(name))
  return [current, ...dated.toReversed().map((name) => join(dirname(current), name))].find((path) =>
    isUsable(textOfFile(host.files, path), ca, nodeName(host)),
  )
}

function isUsable(pem: string | undefined, ca: string | undefined, node: string): boolean {
  const [[certificate], key] = [certificatesIn(pem), privateKeyIn(pem)]
  if (!certificate || !key || !certificate.checkPrivateKey(key) || daysLeft(certificate) <= 0) return false
  return (
    certificate.subject.split('\n').includes(`CN=system:node:${node}`) &&
    (!ca || isIssuedBy([certificate], certificatesIn(ca)))
  )
}

export function mendKubelet(host: Host, ca: string, why: string, loans: Loan[], isPreflight: boolean): Change[] {
  const [kubelet, node] = [readKubelet(host), nodeName(host)]
  const [current, usable] = [kubeletClientPem(kubelet), findUsablePem(host, ca)]
  const server =
    serverFor(host, 'kubelet.conf', kubelet.kubeconfig, ca) ??
    loans.find(({ authorities }) => sharesCa(authorities['ca.crt'], ca))?.server ??
    refuse(
      'No file on this host says where the API is, and no control plane of its cluster answered',
      'Add one to the inventory.',
    )
  const target =
    usable ?? current.replace(/current(?=\.pem$)/, new Date().toISOString().slice(0, 19).replace(/\D/g, '-'))
  const user = { 'client-certificate': current, 'client-key': current }
  return [
    ...(usable
      ? []
      : put(host, target, newPem(host, ca, loans, isPreflight), `a new key and certificate for system:node:${node}`)),
    ...(target === current ? [] : [{ kind: 'link', path: current, target, why } as const]),
    ...put(
      host,
      kubelet.kubeconfig,
      kubeconfigText(host, kubelet.kubeconfig, { server, ca, name: `system:node:${node}`, user }),
      why,
    ),
  ]
}

function newPem(host: Host, ca: string, loans: Loan[], isPreflight: boolean): string {
  const [node, signer] = [nodeName(host), signerOf(host, 'ca.crt', ca)]
  if (signer) return Object.values(newPair(nodeLeaf(node), signer)).join('')
  const key = NEW_KEY.read(host)?.key ?? ''
  const signed = loans.flatMap(({ certificate }) => certificate ?? [])
  // A preflight has kept no key.
  const pem = signed
    .map((certificate) => certificate + key)
    .find((each) => (isPreflight ? isIssuedBy(certificatesIn(each), certificatesIn(ca)) : isUsable(each, ca, node)))
  return (
    pem ??
    refuse(
      "kubelet needs a new certificate, and no host that answered has the key of this node's CA",
      'Add a control plane to the inventory, or join the node again with reset-and-rejoin.',
    )
  )
}
