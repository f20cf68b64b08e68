import { createPublicKey } from 'node:crypto'
import { join } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { nodePath, type Node } from '#agent/formats/kube-objects.ts'
import { issue } from '#agent/formats/reissue.ts'
import { findCredentialFaults, type CredentialFault } from '#agent/kubeadm/credential-faults.ts'
import { AUTHORITIES, KUBECONFIGS, kubeadmsPkiDir, LEAVES } from '#agent/kubeadm/kubeadm-pki.ts'
import { nodeName, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { listContainers } from '#agent/kubeadm/running-pods.ts'
import { runningService, serviceRuns } from '#agent/kubeadm/running-service.ts'
import { findStaticPod, isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { once, unique } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import type { ClusterConfiguration } from '#protocol/control-plane.ts'
import { readConfiguration } from '../cluster-records.ts'
import { isRunning, podsToVerify } from '../outlook.ts'
import { authorityText, newKey, newPair, nodeLeaf, publicPem, signerOf } from './authorities.ts'
import { isLocal, kubeconfigText, ownApiServer, serverFor, trustedServer } from './kubeconfigs.ts'
import { findUsablePem, mendKubelet, NEW_KEY } from './kubelet.ts'
import type * as specs from './spec.ts'
import { namesFor, subjectOf } from './subjects.ts'
import { put } from './writes.ts'

const ADVICE = 'Copy what is lost from another control plane or a backup. `nodemend doctor` says more.'

export const mendCredentials: Planner<typeof specs.mendCredentials> = async ({ preflight, loans }, host) => {
  const all = findCredentialFaults(host)
  const faults = all.filter(({ obstacle }) => !obstacle)
  const left = all.flatMap(({ problem, obstacle }) => (obstacle ? `${problem}, and ${obstacle}` : []))
  if (left.length > 0 && faults.length === 0) refuse(left.join('; '), ADVICE)

  const key = NEW_KEY.read(host)?.key ?? newKey()
  const question = loans ? undefined : questionOf(host, faults, key)
  if (question)
    return { changes: question.kubelet && !preflight ? NEW_KEY.write(host, { key }) : [], result: { question } }

  const warnings = left.map((problem) => `Not mended: ${problem}. ${ADVICE}`)
  const config = once(async () => parseObject<ClusterConfiguration>(await readConfiguration(host)))
  const changes: Change[] = []
  for (const fault of faults) changes.push(...(await mend(host, fault, { loans, preflight, config, warnings })))
  if (preflight) return {}

  const users = unique(faults.flatMap((fault) => fault.users))
  const [kubelet, etcd] = [users.includes('kubelet'), findStaticPod(host, 'etcd')]
  const hasKubelet = host.live && users.length > 0 && (kubelet || (await runningService(host, 'kubelet')) !== undefined)
  const restarts: Change[] = [
    ...(kubelet ? [{ kind: 'unit', action: 'restart', name: 'kubelet', mends: true } as const] : []),
    ...(hasKubelet ? await restartsOfEnded(host, users) : []),
  ]
  return {
    changes: [...changes, ...restarts, ...(NEW_KEY.read(host) ? NEW_KEY.remove(host) : [])],
    waits: kubelet ? [serviceRuns(host, 'kubelet')] : [],
    warnings,
    result: async () => ({
      kubelet,
      kubeconfigs: [
        ...faults.flatMap(({ kind, path }) => (kind === 'kubeconfig' ? path : [])),
        ...(kubelet ? [readKubelet(host).kubeconfig] : []),
      ],
      pods: hasKubelet ? await podsToVerify(host, users) : [],
      // It reads its own certificates at each handshake.
      restarts_etcd:
        faults.some(({ name }) => name === 'etcd/ca.crt') && etcd !== undefined && (await isRunning(host, etcd)),
    }),
  }
}

function questionOf(host: Host, faults: CredentialFault[], key: string): specs.Question | undefined {
  const ca = authorityText(host, 'ca.crt')
  const ofKubelet = faults.find(({ kind }) => kind === 'kubelet')
  const lost = faults.flatMap(({ name }) => (name.endsWith('.crt') && !authorityText(host, name) ? name : []))
  const server = ofKubelet !== undefined && !serverFor(host, ofKubelet.name, ofKubelet.path, ca)
  const isUnsigned = ofKubelet && !findUsablePem(host, ca) && !signerOf(host, 'ca.crt', ca)
  const kubelet = isUnsigned ? { node: nodeName(host), publicKey: publicPem(key) } : undefined
  return lost.length > 0 || server || kubelet ? { authorities: lost, kubelet } : undefined
}

interface Means {
  loans?: specs.Loan[]
  preflight: boolean
  config: () => Promise<ClusterConfiguration | undefined>
  warnings: string[]
}

async function mend(host: Host, { name, kind, path, problem }: CredentialFault, means: Means): Promise<Change[]> {
  const { loans = [], preflight, config, warnings } = means
  const why = problem.replace(path, 'it')
  if (name === 'sa.pub')
    return put(host, path, publicPem(host.files.readText(path.replace(/pub$/, 'key'))!), `${why}; take it from sa.key`)
  const profile = LEAVES[name] ?? KUBECONFIGS[name]
  const caName = kind === 'shared' ? name : `${profile?.ca ?? 'ca'}.crt`
  const caPath = join(kubeadmsPkiDir(host), caName)
  const ca =
    authorityText(host, caName, loans) ??
    refuse(`${caPath} is lost, and no host that answered has a copy that fits this host's files`, ADVICE)
  if (kind === 'shared') return put(host, path, ca, why)
  if (kind === 'kubelet') return mendKubelet(host, ca, why, loans, preflight)

  const signer = signerOf(host, caName, ca) ?? refuse(`${problem}, and this host lacks the key of ${caPath}`, ADVICE)
  const server =
    kind === 'leaf'
      ? undefined
      : (serverFor(host, name, path, ca) ??
        refuse(`${problem}, and no file on this host says where the API is`, 'Run fix-manifest first.'))
  if (preflight) return []
  const subject = subjectOf(host, profile!)
  if (subject.usages.includes('server')) {
    const { names, isSure } = await namesFor(host, name, path, signer, await config())
    subject.names = names
    if (!isSure)
      warnings.push(
        `kubeadm-config cannot be read, so ${path} gets only ${names.join(', ')}. add-cert-sans adds others.`,
      )
  }
  const { cert, key } = newPair(subject, signer)
  if (!server) return [...put(host, path.replace(/crt$/, 'key'), key, 'a new key'), ...put(host, path, cert, why)]
  const user = { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) }
  return put(host, path, kubeconfigText(host, path, { server, ca, name: subject.commonName, user }), why)
}

/** kubelet would start them again, but only after a pause of up to five minutes. */
async function restartsOfEnded(host: Host, names: string[]): Promise<Change[]> {
  const changes: Change[] = []
  for (const pod of names.flatMap((name) => findStaticPod(host, name) ?? [])) {
    const [last] = await listContainers(host, pod)
    if (last?.state === 'exited') changes.push({ kind: 'restart-pod', component: pod.name, why: 'it has ended' })
  }
  return changes
}

/** For another host, which is not trusted. The only certificate that it can get is a node's, for the name that is given. */
export const lendCredentials: Planner<typeof specs.lendCredentials> = async ({ authorities, kubelet }, host) => {
  const ca = isControlPlane(host) ? authorityText(host, 'ca.crt') : undefined
  if (!ca) return { result: { authorities: {} } }
  const known = unique(['ca.crt', ...authorities]).filter((name) => AUTHORITIES.some((each) => name === `${each}.crt`))
  const endpoint = trustedServer(host, '/etc/kubernetes/admin.conf', ca)
  const signer = kubelet && signerOf(host, 'ca.crt', ca)
  if (signer && kubelet.addresses) await requireNodeAt(host, kubelet.node, kubelet.addresses)
  return {
    result: {
      authorities: Object.fromEntries(known.map((name) => [name, authorityText(host, name) ?? ''])),
      server: endpoint && !isLocal(new URL(endpoint).host) ? endpoint : ownApiServer(host),
      certificate:
        signer && issue({ ...nodeLeaf(kubelet.node), publicKey: createPublicKey(kubelet.publicKey) }, signer),
    },
  }
}

async function requireNodeAt(host: Host, name: string, addresses: string[]): Promise<void> {
  const node = host.live
    ? await host
        .api()
        .get<Node>(nodePath(name))
        .catch(() => undefined)
    : undefined
  if (node?.status?.addresses?.some(({ address }) => addresses.includes(address))) return
  refuse(
    `The host asks for a certificate as the node ${name}, and neither the inventory nor the API shows that it is that node`,
    'If it is, say so with `-e node_name=NAME`.',
  )
}
