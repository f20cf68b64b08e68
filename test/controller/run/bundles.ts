import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import t from 'tap'
import { packedBundle } from '#controller/agents/bundles.ts'
import { project } from './support.ts'

const tasks = [
  { copy: { dest: '/etc/a', content: 'a\n' } },
  { lineinfile: { path: '/etc/b', line: 'b', create: true } },
]

function bundlesIn(dir) {
  return readdirSync(dir, { recursive: true }).flatMap((path) => (path.endsWith('.bundle') ? join(dir, path) : []))
}

t.test('a host gets only the bundles that its tasks need, and gets each once', async (t) => {
  const { dir, cli, read, write } = await project(t, { tasks, folders: { w1: {} }, bare: true })
  t.equal((await cli('run site.yml --diff')).status, 0)
  const names = bundlesIn(dir).map((path) => basename(path).replace(/-\w+\.bundle$/, ''))
  t.same(names.sort(), ['builtin', 'builtin-files'], 'plain file tasks need no other')
  const files = bundlesIn(dir).find((path) => path.includes('builtin-files-'))
  for (const code of [...bundlesIn(dir), new URL('../../../dist/agent.cjs', import.meta.url)]) {
    t.notMatch(readFileSync(code, 'utf8'), /admin\.conf|kube-apiserver|\/api\/v1|\/v3\//, 'and no Kubernetes code')
  }

  const [{ ino }, whole] = [statSync(files), readFileSync(files, 'utf8')]
  t.equal((await cli('run site.yml')).status, 0)
  t.equal(statSync(files).ino, ino, 'a warm run fetches nothing')

  writeFileSync(files, 'throw new Error("not ours")')
  write({ 'w1/etc/a': 'edited\n' })
  t.equal((await cli('run site.yml')).status, 0)
  t.same([read('w1/etc/a'), readFileSync(files, 'utf8') === whole], ['a\n', true], 'a damaged one is fetched again')

  t.equal((await cli('exec all -m node_info')).status, 0)
  t.match(bundlesIn(dir).join(), /kubeadm-node-/, 'another comes when a task first needs it')
})

t.test('a host can ask for nothing but a bundle', async (t) => {
  for (const name of ['controller.cjs', '../package.json', 'none.bundle']) {
    t.throws(() => packedBundle(name), { code: 'agent-start' })
  }
})
