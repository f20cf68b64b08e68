import t from 'tap'
import { ensureLab, on, until } from '../lab/lab.ts'
import { repair } from './disruption.ts'
import { doctor } from './doctoring.ts'
import * as layouts from './layouts.ts'
import { moves, PLANES, SPRAY } from './three-planes.ts'

// Stands in for kube-vip, which mounts admin.conf as one file.
const MOUNTER = `
apiVersion: v1
kind: Pod
metadata: { name: kube-vip, namespace: kube-system }
spec:
  hostNetwork: true
  terminationGracePeriodSeconds: 0
  volumes: [{ name: kubeconfig, hostPath: { path: /etc/kubernetes/admin.conf } }]
  containers:
    - name: kube-vip
      image: lab.local/busybox:1
      command: [sh, -c, 'trap exit TERM; sleep 4242 & wait']
      volumeMounts: [{ name: kubeconfig, mountPath: /admin.conf }]
`
const MANIFEST = '/etc/kubernetes/manifests/kube-vip.yaml'
const onPlanes = (command) => Promise.all(PLANES.map((host) => on(host, command)))

await ensureLab('spray')

await t.test('doctor names a unit that is down, and its command starts it', layouts.doctorNamesStoppedUnit)

await t.test("renew-certs has cp1 sign for etcd's other units, and restarts what mounts a renewed file", async (t) => {
  const mounted = () =>
    on('cp2', 'cmp /proc/$(pgrep -xf "sleep 4242")/root/admin.conf /etc/kubernetes/admin.conf && echo same')
  const serials = () =>
    onPlanes('openssl s_client -connect 127.0.0.1:2379 </dev/null 2>/dev/null | openssl x509 -noout -serial')
  await on('cp2', `cat > ${MANIFEST}`, { input: MOUNTER })
  await until(mounted)
  await on('cp2', 'cd /etc/kubernetes; cp -p admin.conf new; touch new; mv new admin.conf')
  t.ok((await doctor()).find('pending-restart', /^kube-vip still has a credential/), 'doctor sees a replaced file')

  const before = await serials()
  t.match(await repair('renew-certs', '', 'renew_within_days=40000'), { status: 0, failure: /^$/ })
  t.ok(
    (await serials()).every((serial, index) => serial !== before[index]),
    'every member serves a new certificate',
  )
  t.equal(await mounted(), 'same')
  await on('cp2', `rm ${MANIFEST}`)
  await layouts.doctorIsSilent(t)
})

await t.test("restart-control-plane restarts etcd's units", async (t) => {
  const before = await onPlanes('pidof etcd')
  t.match(await repair('restart-control-plane', '', 'components=etcd'), { status: 0, failure: /^$/ })
  t.ok((await onPlanes('pidof etcd')).every((pid, index) => pid !== before[index]))
})

await t.test('one control plane moves', (t) => moves(t, { cp2: '10.213.0.52' }, SPRAY))
await t.test('two control planes swap addresses', (t) => moves(t, { cp1: '10.213.0.13', cp3: '10.213.0.11' }, SPRAY))
