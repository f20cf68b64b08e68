// upgrade-cluster after an upgrade that broke off: one by hand, and its own at seeded points.
import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { copyProgram, ensureLab, on, packaged, scratch, serve, spoilLab, until } from '../lab/lab.ts'
import { LAB_STATE } from '../lab/machine.ts'
import { becomesClean } from './doctoring.ts'
import { getJson } from './moving.ts'
import { SUCCESS } from './setting-addresses.ts'
import { faultyRuntime, onEach, strikeUntilDone } from './striking.ts'
import { addFlag, assertUpgraded, commandFor, MANIFESTS, run, runningWith, UNCHANGED } from './upgrading.ts'

const HOSTS = Object.keys(await ensureLab('single', { version: '1.32.3', fresh: true }))
spoilLab()
await packaged()
for (const version of ['1.33.4', '1.34.3']) await serve(version)

await t.test('an upgrade by hand that was killed is finished, from a folder of programs', async (t) => {
  const programs = join(LAB_STATE, 'k8s-1.33.4/bin')
  const binaries_dir = join(scratch, 'programs')
  mkdirSync(binaries_dir)
  symlinkSync(programs, join(binaries_dir, 'v1.33.4'))
  await addFlag('cp1', 'kube-scheduler', '--kube-api-burst=150')
  await copyProgram('cp1', join(programs, 'kubeadm'), '/usr/bin/kubeadm')
  await on('cp1', 'systemd-run -q --unit by-hand kubeadm upgrade apply v1.33.4 -y --ignore-preflight-errors=all')
  await until(() => on('cp1', `grep v1.33.4 ${MANIFESTS}/kube-apiserver.yaml`), 300)
  t.match(await on('cp1', `systemctl kill -s KILL by-hand; grep image: ${MANIFESTS}/kube-scheduler.yaml`), 'v1.32.3')

  const upgrade = (...flags) => run('upgrade-cluster', { version: '1.33.4', binaries_dir }, ...flags)
  t.match(await upgrade('--limit', 'cp1'), { ...SUCCESS, said: /keeps --kube-api-burst of kube-scheduler\.$/m })
  t.equal((await getJson('node/w1')).status.nodeInfo.kubeletVersion, 'v1.32.3', 'a worker outside --limit waits')
  t.match(await upgrade('-e', 'batch=2'), { ...SUCCESS, said: /to v1.33.4: w1, w2$/m })
  await assertUpgraded(t, HOSTS, '1.33.4')
})

await t.test('killed again and again, it converges, and kubeadm gets no proxy', async (t) => {
  const proxy = 'https_proxy=http://10.213.0.1:1023\nno_proxy=pkgs.k8s.io,10.213.0.0/24\n'
  await Promise.all(HOSTS.map((host) => on(host, 'cat >> /etc/environment', { input: proxy })))
  const variables = { version: '1.34.3', nodemend_doctor_skip: 'proxy-env' }
  const command = commandFor('upgrade-cluster', variables, ...(await faultyRuntime(HOSTS)))
  await strikeUntilDone(t, command, { hosts: HOSTS, strikes: 8, stride: 2, fatal: true })
  await assertUpgraded(t, HOSTS, '1.34.3')
  t.match(await runningWith('cp1', 'kube-scheduler'), '--kube-api-burst=150')
  t.same(await onEach(['cp1'], `grep -il _proxy ${MANIFESTS}/*; true`), [])
  t.notMatch(JSON.stringify(await getJson('-n', 'kube-system', 'daemonset/kube-proxy')), /https_proxy/i)
  t.match(await run('upgrade-cluster', variables), UNCHANGED)
  await Promise.all(HOSTS.map((host) => on(host, 'sed -i /_proxy/d /etc/environment')))
  await becomesClean(t)
})
