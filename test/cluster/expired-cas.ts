// What the tests of renew-ca share. They look with openssl and kubectl, not with the product's own readers.
import { X509Certificate } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { kubectl, on, tryOn, until } from '../lab/lab.ts'
import { getJson } from './moving.ts'

export const PKI = '/etc/kubernetes/pki'

export function fixture(name) {
  return readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8')
}

/** In every file and in cluster-info, as on the day after their end. The kubelets' certificates end with them. */
export async function expireCas(hosts, paths) {
  await on('cp1', 'install -D -m 600 /etc/kubernetes/admin.conf /root/.kube/config')
  const script = fixture('expire-ca.sh')
  const key = await on('cp1', `cat ${PKI}/ca.key`)
  const pairs = await Promise.all(
    paths.map(async (path) => [await on('cp1', `cat ${path}`), await on('cp1', `bash -s ${path}`, { input: script })]),
  )
  const [old, expired] = pairs[0].map((pem) => btoa(`${pem}\n`))
  const inInfo = `kubectl -n kube-public get cm cluster-info -o yaml | sed 's|${old}|${expired}|' | kubectl replace -f -`
  await on('cp1', inInfo)
  const kubelets = fixture('expire-certificates.sh').replace(/^\[\[ -e .*/m, 'exit')
  for (const host of hosts) {
    await on(host, 'bash', { input: `CA_KEY='${key}'\n${kubelets}` })
    await on(host, `sed -i 's|${old}|${expired}|' $(ls /etc/kubernetes/*.conf /root/.kube/config 2>/dev/null)`)
    for (const [index, path] of paths.entries())
      await on(host, `[ ! -e ${path} ] || cat > ${path}`, { input: `${pairs[index][1]}\n` })
  }
}

/** So that the processes have the expired CAs in memory. kubelet comes last, since it has to start the pods again. */
export async function restartAll(hosts) {
  const started = (host) => on(host, 'pidof etcd')
  const planes = hosts.filter((host) => host.startsWith('cp'))
  await Promise.all(
    planes.map(async (host) => {
      const before = await started(host)
      await on(host, `kill -KILL $(pidof etcd kube-apiserver)`)
      await until(async () => (await started(host)) !== before)
    }),
  )
  await Promise.all(hosts.map((host) => on(host, 'systemctl restart kubelet')))
}

export async function systemPods() {
  const { items } = await getJson('-n', 'kube-system', 'pods', '-l', 'k8s-app in (kube-proxy, kube-dns)')
  return items.map(({ metadata }) => metadata.uid)
}

/** For each CA, the different certificates that stand for it in the hosts' files and in the cluster. */
export async function copiesOf(hosts, paths) {
  const onHosts = async (command) =>
    (await Promise.all(hosts.map((host) => tryOn(host, command)))).map(({ stdout }) => stdout)
  const texts = await Promise.all(paths.map((path) => onHosts(`cat ${path}`)))
  const kubeconfigs = [
    ...(await onHosts('grep -h certificate-authority-data /etc/kubernetes/*.conf /root/.kube/config')),
    (await getJson('-n', 'kube-public', 'cm', 'cluster-info')).data.kubeconfig,
  ]
  texts[0].push(
    ...kubeconfigs
      .join('\n')
      .match(/(?<=certificate-authority-data: )\S+/g)
      .map(atob),
  )
  const maps = await getJson('cm', '-A', '--field-selector=metadata.name=kube-root-ca.crt')
  texts[0].push(...maps.items.map(({ data }) => data['ca.crt']))
  return texts.map((pems) => [...new Set(pems.map((pem) => pem.trim()).filter(Boolean))])
}

export async function assertRenewed(t, hosts, paths, oldPods) {
  const nineYears = Date.now() + 9 * 365 * 86_400_000
  const lasting = (copies) => copies.map((pem) => Date.parse(new X509Certificate(pem).validTo) > nineYears)
  t.same(
    (await copiesOf(hosts, paths)).map(lasting),
    [[true], [true], [true]],
    'each CA has one certificate everywhere',
  )
  for (const host of hosts) {
    const verify = `openssl verify -CAfile ${PKI}/ca.crt /var/lib/kubelet/pki/kubelet-client-current.pem`
    t.match(await on(host, verify), /OK$/, `the kubelet of ${host} has a valid certificate`)
  }
  const kept = (await systemPods()).filter((uid) => oldPods.includes(uid))
  t.same(kept, [], 'the pods of kube-proxy and DNS are new')
  await kubectl('-n', 'kube-system', 'rollout', 'status', 'deployment/coredns', '--timeout=120s')
  await kubectl('-n', 'kube-system', 'logs', '--tail=1', '-l', 'k8s-app=kube-proxy')
  t.match(await on('cp1', 'kubectl get --raw /readyz'), 'ok', "root's own kubeconfig works")
}
