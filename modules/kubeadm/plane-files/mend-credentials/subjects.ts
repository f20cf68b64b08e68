// The subject and the names that kubeadm would give a certificate on this host.
import type { X509Certificate } from 'node:crypto'
import type { Host } from '#agent/api/host.ts'
import { firstAddressIn, parseAddress, splitHostPort } from '#agent/formats/address.ts'
import { certificatesIn, namesOf } from '#agent/formats/certificate.ts'
import type { Authority, Leaf } from '#agent/formats/reissue.ts'
import { serverOf } from '#agent/kubeadm/credentials.ts'
import { ADMINS, type Profile } from '#agent/kubeadm/kubeadm-pki.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { findEtcd, listed } from '#agent/kubeadm/local-etcd.ts'
import { kubeconfigFiles } from '#agent/kubeadm/pki.ts'
import { apiServerOrigin, findStaticPod, flagsOf } from '#agent/kubeadm/static-pods.ts'
import { textOfFile } from '#agent/os/files.ts'
import { unique } from '#lib/data.ts'
import { minorOf, releaseIn } from '#lib/release.ts'
import { CONTROL_PLANE, type ClusterConfiguration } from '#protocol/control-plane.ts'

const FIRST_WITH_ADMINS = 29

export function subjectOf(
  host: Host,
  { commonName, organization, usages = ['client'] }: Profile,
): Omit<Leaf, 'publicKey'> {
  const version = CONTROL_PLANE.map((name) => releaseIn(findStaticPod(host, name)?.pod.spec.containers[0]!.image)).find(
    Boolean,
  )
  const isOld = organization === ADMINS && version && minorOf(version) < FIRST_WITH_ADMINS
  return {
    commonName: commonName ?? nodeName(host),
    organization: isOld ? 'system:masters' : organization,
    usages,
    names: [],
  }
}

/** A server's also keeps those of its old certificate, whether that is still on disk or only in the process. */
export async function namesFor(
  host: Host,
  name: string,
  path: string,
  { certificate: ca }: Authority,
  config: ClusterConfiguration | undefined,
) {
  const { names, url } = name === 'apiserver' ? ofApiServer(host, config) : ofEtcd(host, name, config)
  const { host: address, port = '443' } = splitHostPort(new URL(url).host)
  const served = host.live
    ? await host
        .network()
        .servedCertificate(address, Number(port))
        .catch(() => undefined)
    : undefined
  const isOwn = (old: X509Certificate | undefined) => old?.verify(ca.publicKey) && namesOf(old).includes(nodeName(host))
  const old = [served, certificatesIn(textOfFile(host.files, path))[0]].filter(isOwn).flatMap((each) => namesOf(each!))
  const all = [nodeName(host), ...names, ...old].flatMap((each) =>
    each ? (parseAddress(each)?.text ?? each.toLowerCase()) : [],
  )
  return { names: unique(all), isSure: config !== undefined || old.length > 0 }
}

function ofApiServer(host: Host, config: ClusterConfiguration | undefined) {
  const flags = flagsOf(findStaticPod(host, 'kube-apiserver')!)
  const domain =
    config?.networking?.dnsDomain ?? /\.svc\.(.+)/.exec(flags['service-account-issuer'] ?? '')?.[1] ?? 'cluster.local'
  const servers = kubeconfigFiles(host).flatMap(({ path, personal }) =>
    personal ? [] : (serverOf(host.files, path) ?? []),
  )
  const names = [
    ...['', '.default', '.default.svc', `.default.svc.${domain}`].map((rest) => `kubernetes${rest}`),
    firstAddressIn(listed(flags['service-cluster-ip-range'])[0] ?? ''),
    flags['advertise-address'],
    config?.controlPlaneEndpoint && splitHostPort(config.controlPlaneEndpoint).host,
    ...servers.map(hostIn),
    ...(config?.apiServer?.certSANs ?? []),
  ]
  return { names, url: apiServerOrigin(flags) }
}

function ofEtcd(host: Host, name: string, config: ClusterConfiguration | undefined) {
  const { flags, peerUrls } = findEtcd(host)!
  const isPeer = name === 'etcd/peer'
  const urls = isPeer ? peerUrls : listed(flags['advertise-client-urls'])
  const configured = config?.etcd?.local?.[isPeer ? 'peerCertSANs' : 'serverCertSANs'] ?? []
  return {
    names: ['localhost', ...urls.map(hostIn), '127.0.0.1', '::1', ...configured],
    url: urls[0] ?? 'https://127.0.0.1:2379',
  }
}

function hostIn(url: string): string | undefined {
  return URL.canParse(url) ? splitHostPort(new URL(url).host).host : undefined
}
