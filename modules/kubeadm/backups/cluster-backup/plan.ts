import { join } from 'node:path'
import type { Host, Planner } from '#agent/api/plan.ts'
import { apiServersEtcd } from '#agent/kubeadm/etcd-access.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { pkiDir, readCertificate } from '#agent/kubeadm/pki.ts'
import { findStaticPod, flagsOf, isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { isError, messageOf, refuse } from '#lib/errors.ts'
import { packBackup } from '#lib/etcd/backup-format.ts'
import { clusterIdOf } from '#lib/etcd/cluster-id.ts'
import { Checksums, inWholePieces } from '#lib/pieces.ts'
import { readControlPlaneFiles } from './control-plane-files.ts'
import { memberUrls, readFitMember } from './members.ts'
import type * as specs from './spec.ts'

export const surveyForBackup: Planner<typeof specs.surveyForBackup> = async (_args, host) => {
  if (!isControlPlane(host)) return {}
  const urls = memberUrls(host)
  const problems = urls.length > 0 ? [] : ['it runs no etcd member, and no API server that names one']
  const survey: specs.Survey = { cluster: readClusterId(host), members: [], problems }
  for (const url of urls) {
    try {
      const { status, members } = await readFitMember(host, url)
      const { memberId: id, clusterId: etcdCluster, revision, appliedIndex, size } = status
      const voters = members.filter(({ learner }) => !learner).length
      survey.members.push({ url, id, etcdCluster, voters, revision, appliedIndex, size })
    } catch (error) {
      if (!isError(error, 'api-error', 'refused')) throw error
      problems.push(messageOf(error))
    }
  }
  return { result: { survey } }
}

export const sendBackup: Planner<typeof specs.sendBackup> = async ({ url, created, host: name, recipients }, host) => {
  const { status, members } = await readFitMember(host, url)
  const { files, warnings } = readControlPlaneFiles(host)
  const about = {
    created,
    cluster: readClusterId(host),
    revision: status.revision,
    etcdVersion: status.version,
    host: name,
    node: nodeName(host),
    ...describeApiServer(host),
    members: members.map((member) => ({ name: member.name, peerUrls: member.peerUrls })),
  }
  const age = recipients && (await import('./encrypt.ts'))
  const sha256 = await host.etcd().snapshot(async (snapshot) => {
    const archive = packBackup({ about, files, snapshot })
    return send(host, age ? await age.encrypt(archive, recipients) : archive)
  }, url)
  return { result: { revision: about.revision, sha256 }, warnings: [...warnings, ...leftOut(host)] }
}

/** Gives the hash of what it has sent. */
async function send(host: Host, content: AsyncIterable<Uint8Array>): Promise<string> {
  const checksums = new Checksums(['sha256'])
  async function* counted() {
    for await (const piece of inWholePieces(content)) {
      checksums.add(piece)
      yield piece
    }
  }
  await host.send(counted())
  return checksums.finish().sha256
}

function readClusterId(host: Host): string {
  const path = join(pkiDir(host), 'ca.crt')
  const ca = readCertificate(host, path)
  if (!ca) refuse(`${path} is missing or is not a certificate`, 'Copy it from another control plane.')
  return clusterIdOf(ca.certificate)
}

function describeApiServer(host: Host): { kubernetesVersion?: string; address?: string } {
  const pod = findStaticPod(host, 'kube-apiserver')
  const kubernetesVersion = /:(v\d[^:@/]*)(?:@|$)/.exec(pod?.pod.spec.containers[0]?.image ?? '')?.[1]
  return { kubernetesVersion, address: pod && flagsOf(pod)['advertise-address'] }
}

function leftOut(host: Host): string[] {
  const others = apiServersEtcd(host.files)?.others ?? []
  return others.map(
    (urls) => `the etcd at ${urls.join(', ')}, which --etcd-servers-overrides names, is not in the backup`,
  )
}
