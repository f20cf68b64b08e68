import t from 'tap'
import { ensureLab, kubectl, on, spoilLab, tryOn, until } from '../lab/lab.ts'
import { apply, deployment, get, repair, rolledOut } from './disruption.ts'
import { MANIFESTS, reasonsIn, reset } from './resetting.ts'

const VOLUME = '/var/lib/kubelet/plugins/test/volume'
const ETCDCTL =
  'cd /etc/kubernetes/pki/etcd; ETCDCTL_API=3 etcdctl --cacert ca.crt --cert healthcheck-client.crt --key healthcheck-client.key'

const CURL = 'cd /etc/kubernetes/pki/etcd; curl -fsS --cacert ca.crt --cert peer.crt --key peer.key'

const members = async () => (await on('cp1', `${ETCDCTL} member list`)).split('\n')
const secrets = async () => (await get('secrets', '-n', 'kube-system')).items.map(({ metadata }) => metadata.name)

await ensureLab('ha')

t.test('what is unsafe is refused before any change', async (t) => {
  const cases = [
    [() => repair('reset-and-rejoin', ''), /--limit/],
    [() => reset('w1,cp1'), /api.lab:6443 leads to cp1 alone/],
    [() => reset('all', 'rejoin=false'), /last control plane/],
    [() => reset('all', 'rejoin=false destroy_cluster=0123456789'), /fingerprint/],
  ]
  for (const [run, failure] of cases) t.match(await run(), { status: 1, failure, changes: { length: 0 } })
})

t.test('a worker', async (t) => {
  await kubectl('label', 'node', 'w1', 'node-role.kubernetes.io/storage=')
  await kubectl('annotate', 'node', 'w1', 'example.com/rack=7')
  await kubectl('taint', 'node', 'w1', 'dedicated=db:NoSchedule')
  await apply(deployment('web'))
  await rolledOut('web')
  await kubectl('cordon', 'w1')
  const before = await get('node', 'w1')
  await on(
    'w1',
    `mkdir -p /srv/data ${VOLUME}; echo precious > /srv/data/canary; mount --bind /srv/data ${VOLUME}
     systemd-run --unit=busy -p WorkingDirectory=${VOLUME} sleep 999
     sed -i 's/"$/ --max-pods=77"/' /var/lib/kubelet/kubeadm-flags.env
     echo '{"cniVersion":"0.4.0","name":"podman","plugins":[{"type":"bridge"}]}' > /etc/cni/net.d/87-podman.conflist
     echo 'serverTLSBootstrap: true' >> /var/lib/kubelet/config.yaml
     touch /etc/cni/net.d/calico-kubeconfig
     iptables -A INPUT -p tcp --dport 2222 -m comment --comment 'kubernetes admins' -j ACCEPT
     iptables -N KUBE-STALE; iptables -A INPUT -j KUBE-STALE`,
  )

  t.match(await reset('w1'), { status: 1, failure: /cannot unmount .*volume/ }, 'a busy mount stops the reset')
  t.equal(
    await on('w1', `cat ${VOLUME}/canary; ls /etc/kubernetes/kubelet.conf`),
    'precious\n/etc/kubernetes/kubelet.conf',
  )
  await on('w1', 'systemctl stop busy')

  // The trial before the wipe passes.
  const input = '#!/bin/sh\n[ "$1" != join ] || [ -e /etc/kubernetes/kubelet.conf ] && exec /usr/bin/kubeadm "$@"'
  await on('w1', 'cat > /usr/local/bin/kubeadm; chmod +x /usr/local/bin/kubeadm', { input })
  t.match(await reset('w1'), { status: 1, failure: /could not run kubeadm join/ }, 'the join is broken off')
  await kubectl('delete', 'node', 'w1')
  await on('w1', 'rm /usr/local/bin/kubeadm')
  const secretsBefore = await secrets()

  t.match(await reset('w1'), { status: 0, failure: /^$/ }, 'another run carries on')
  const after = await get('node', 'w1')
  t.not(after.metadata.uid, before.metadata.uid)
  t.same(after.metadata.labels, before.metadata.labels)
  t.match(after, { metadata: { annotations: { 'example.com/rack': '7' } }, spec: { unschedulable: true } })
  t.equal(after.status.capacity.pods, '77', "kubelet's flags are back")
  t.equal(after.spec.podCIDR, before.spec.podCIDR)
  t.ok(await on('w1', 'readlink /var/lib/kubelet/pki/kubelet-server-current.pem'), 'it has a serving certificate')
  t.ok(after.spec.taints.some(({ key }) => key === 'dedicated'))
  t.equal(await on('w1', 'cat /srv/data/canary'), 'precious')
  // What stands in for the CNI's daemon brings its file back in its own time.
  await until(() => on('w1', 'ls /etc/cni/net.d/10-lab.conflist'))
  t.equal(await on('w1', 'ls /etc/cni/net.d'), '10-lab.conflist\n87-podman.conflist')
  const rules = await on('w1', 'iptables-save')
  t.match(rules, /kubernetes admins/)
  t.notMatch(rules, /KUBE-STALE/)
  t.same(await secrets(), secretsBefore, 'the token is gone')
  t.notMatch(secretsBefore.join(), /bootstrap-token-(?!labtok).*bootstrap-token-(?!labtok)/, 'and so is the first')
  t.match(await reset('w1'), { status: 0, changes: { length: 0 } }, 'a run after success changes nothing')

  await kubectl('uncordon', 'w1')
  t.match(await rolledOut('web'), /successfully/, 'it runs a new pod')
  await kubectl('delete', 'deployment', 'web')
  await kubectl('taint', 'node', 'w1', 'dedicated-')
})

t.test('a control plane with a corrupt member, and edits', async (t) => {
  const before = await members()
  const files = 'cd /etc/kubernetes/pki; sha256sum ca.key sa.key'
  await on('cp3', 'echo own > /etc/kubernetes/pki/encryption.yaml')
  const id = BigInt(`0x${before.find((line) => line.includes('cp3')).split(',')[0]}`)
  const alarm = JSON.stringify({ action: 'ACTIVATE', alarm: 'CORRUPT', memberID: String(id) })
  // Neither edit is in effect yet, which spares the test two restarts.
  await on(
    'cp3',
    `systemctl stop kubelet; mkdir /etc/pods; mv ${MANIFESTS}/* /etc/pods
     sed -i 's|^staticPodPath: .*|staticPodPath: /etc/pods|' /var/lib/kubelet/config.yaml
     sed -i '/^    - etcd$/a\\    - --quota-backend-bytes=4000000000' /etc/pods/etcd.yaml`,
  )
  // The leader is the hard one, since its removal starts an election.
  const everyMember = before.map((line) => line.split(', ')[4]).join()
  await on('cp1', `${ETCDCTL} --endpoints ${everyMember} move-leader ${id.toString(16)}`)
  await on('cp1', `${CURL} -d '${alarm}' https://127.0.0.1:2379/v3/maintenance/alarm`)
  t.match(await reset('cp2'), { status: 1, failure: /cannot safely lose cp2.*CORRUPT/, changes: { length: 0 } })
  const run = await reset('cp3')
  t.match(run, { status: 0, failure: /^$/ })
  t.notMatch(run.changes.join(), /upload-certs/, 'its own keys serve')
  t.match(reasonsIn(run), /gets back .*etcd with --quota-backend-bytes.*kubelet's own staticPodPath/)
  t.match(await on('cp3', 'xargs -0 < /proc/$(pidof etcd)/cmdline'), /--quota-backend-bytes=4000000000/)
  t.equal(await on('cp3', `ls /etc/pods | wc -l; find ${MANIFESTS} -printf %y`), '4\nd')
  const after = await members()
  t.equal(after.length, 3)
  t.equal(after.filter((member) => !before.includes(member)).length, 1, 'one member is new')
  t.equal((await on('cp1', `${ETCDCTL} endpoint health --cluster 2>&1`)).match(/is healthy/g).length, 3)
  t.equal(await on('cp3', files), await on('cp1', files))
  t.equal(await on('cp3', 'cat /etc/kubernetes/pki/encryption.yaml'), 'own')
  t.match(await on('cp1', 'ls /var/lib/nodemend/etcd'), /with-cp3\.db/)
  t.notOk((await get('node', 'cp3')).spec.unschedulable)
})

t.test('a control plane with a lost key, a damaged manifest and the endpoint on loopback', async (t) => {
  const hosts = await on(
    'cp2',
    `rm /etc/kubernetes/pki/front-proxy-ca.key; echo '{' >> ${MANIFESTS}/kube-scheduler.yaml
     sed -i 's/.* api.lab$/127.0.0.1 api.lab/' /etc/hosts; cat /etc/hosts`,
  )
  const run = await reset('cp2')
  t.match(run, { status: 0, failure: /^$/ })
  t.match(reasonsIn(run), /loses the manifest of kube-scheduler \(it is damaged\)/)
  t.equal(await on('cp2', 'cat /etc/hosts'), hosts)
  t.match(await on('cp2', 'grep server: /etc/kubernetes/admin.conf'), /api.lab:6443/)
  const key = 'sha256sum /etc/kubernetes/pki/front-proxy-ca.key'
  t.equal(await on('cp2', key), await on('cp1', key))
  t.notOk((await secrets()).includes('kubeadm-certs'))
})

t.test('nodes are removed for good, and the last control plane only by its fingerprint', async (t) => {
  spoilLab()
  t.match(await reset('cp2,cp3', 'rejoin=false'), { status: 0, failure: /^$/ })
  t.equal((await until(members)).length, 1)
  const refused = await reset('cp1', 'rejoin=false')
  t.match(refused, { status: 1, failure: /last control plane/, changes: { length: 0 } })
  const destroy = `rejoin=false ${/destroy_cluster=\w+/.exec(refused.failure)[0]}`
  t.match(await reset('all', destroy), { status: 0, failure: /^$/ })
  for (const host of ['cp1', 'w1'])
    t.equal((await tryOn(host, 'ls /etc/kubernetes/kubelet.conf /var/lib/etcd/member')).stdout, '')
  t.match(await reset('all', destroy), { status: 0, changes: { length: 0 } })
})
