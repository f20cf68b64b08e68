import { fileURLToPath } from 'node:url'
import t from 'tap'
import { playWithAnsible, playWithNodemend } from '../ansible/play.ts'
import { differencesOf, runProject } from '../ansible/twins.ts'
import { DEFAULT_VERSION, ensureFleet, renew, serve } from '../lab/lab.ts'

// Words on the command line name two hosts of the running fleet, when this file is run by itself.
const machines = process.argv.length > 2 ? process.argv.slice(2) : ['h1', 'h2']
const folder = fileURLToPath(new URL('../ansible/kubeadm', import.meta.url))
const project = { folder, args: ['site.yml', '-e', `version=${DEFAULT_VERSION}`], machines }

t.setTimeout(1_800_000)
if (process.argv.length === 2) await ensureFleet(2)
await serve()

await t.test('a playbook builds the same cluster from bare hosts as under Ansible', async (t) => {
  t.teardown(async () => {
    for (const machine of machines) await renew(machine)
  })
  const theirs = await runProject(project, playWithAnsible)
  t.match(theirs[0].hosts.two.files, { '/etc/kubernetes/kubelet.conf': { content: /server: https/ } })
  t.match(theirs[1].hosts, { one: { recap: { changed: 0, failed: 0 } }, two: { recap: { changed: 0, failed: 0 } } })
  t.same(differencesOf(theirs, await runProject(project, playWithNodemend)), [])
})
