// Declared variables are checked before any host is contacted.
import '#bin/register.ts'
import { join } from 'node:path'
import t from 'tap'
import { loadInventory } from '#controller/inventory/index.ts'
import { declaredVariables } from '#controller/playbook/argument-specs.ts'
import { bundledPlaybooks, loadPlaybook } from '#controller/playbook/index.ts'
import { obstacleToFreshRun } from '#controller/run/fresh-run.ts'
import { validate } from '#controller/run/playbook.ts'
import { nodemend } from '../../support/cli.ts'
import { scratch } from '../../support/tree.ts'

const SPEC = `argument_specs:
  main:
    options:
      colour: { choices: [red, blue], default: red }
      size: { type: int, required: true }
`
const dir = scratch(t, {
  'hook.yml': "- debug: { msg: '{{ windows }}' }\n  when: kernels\n- template: { src: motd.j2, dest: /etc/motd }",
  'motd.j2': '{{ patch }}',
  'broken.yml': '- debgu:',
  'vars.yml': 'proxy_modes: update',
  'site.yml': `- { name: main, hosts: all, validate_argspec: true, gather_facts: false }
- { hosts: all, gather_facts: false, tasks: [debug: { msg: '{{ colour }}' }] }`,
  'site.meta.yml': SPEC,
  'with-role.yml': '- { hosts: all, gather_facts: false, roles: [paint] }',
  'roles/paint/meta/argument_specs.yml': SPEC,
  'roles/paint/tasks/main.yml': "- debug: { msg: '{{ colour }}' }",
  'hosts.ini': 'one ansible_connection=local\ntwo ansible_connection=local colour=blue',
})

function given(playbook, extraVars = {}, hostVars = '', settings = {}) {
  const warnings: string[] = []
  const inventory = loadInventory([join(scratch(t, { 'hosts.ini': `cp1 ${hostVars}` }), 'hosts.ini')])
  const all = { extraVars, inventory: [], tags: [], skipTags: [], login: {}, ...settings }
  const io = { emit: ({ message }) => warnings.push(message) }
  return { playbook: loadPlaybook(playbook), inventory, settings: all, io, warnings }
}

/** The error with its hint, or else the warnings. */
function check(playbook, extraVars, hostVars = '') {
  const run = given(playbook, extraVars, hostVars)
  try {
    validate(run)
    return run.warnings.join('\n')
  } catch (error) {
    return `${error.code}: ${error.message}. ${error.hint}`
  }
}

t.test('a misspelt name is refused, with a suggestion', async (t) => {
  for (const name of ['proxy_mod', 'PROXY_MODE', 'proxy-mode', 'proxyMode', 'proxy_modes', 'mode_proxy', 'porxy_mode'])
    t.match(check('purge-proxy-env', { [name]: 'update' }), /^usage: .*Did you mean `proxy_mode`/, name)
  t.match(check('restart-control-plane', { component: 'etcd' }), /^usage: .*Did you mean `components`/)
  t.match(check('reset-and-rejoin', { re_join: 'false' }), /^usage: .*Did you mean `rejoin`/)
  t.match(check('reboot-for-kernel', { windows: 'sat' }), /^usage: .*Did you mean `window`/)
  t.match(check('purge-proxy-env', {}, 'proxy_mod=update'), /^purge.*inventory sets. Did you mean `proxy_mode`/)
  t.match(check('purge-proxy-env', { mode: 'update' }), /^purge.*Did you mean `proxy_mode`/)
})

t.test("the user's own variables pass", async (t) => {
  const own = { site: 'a', http_proxy: 'b', proxy_user: 'c', ansible_user: 'd', nodemend_dir: '/e' }
  t.equal(check('purge-proxy-env', own), '')
  t.equal(check('purge-proxy-env', { proxy_code: 1 }, "label='{{ proxy_code }}'"), '', 'the inventory uses it')
  const hooked = { before_drain: join(dir, 'hook.yml'), windows: 1, kernels: true, patch: 2 }
  t.equal(check('reboot-for-kernel', hooked), '', 'a hook or its template uses them')
  const all = bundledPlaybooks().flatMap(({ path }) => declaredVariables(loadPlaybook(path)))
  // Elsewhere these look like slips for `cni_keep` and `fresh_kubelet_config`.
  const alike = ['keep', 'kubelet_config']
  const unset = Object.fromEntries(all.filter(({ name }) => !alike.includes(name)).map(({ name }) => [name, null]))
  for (const { name } of bundledPlaybooks())
    t.notMatch(check(name, unset), 'has no variable', `${name} takes those of the other repairs`)
})

t.test('values are checked', async (t) => {
  t.match(check('purge-proxy-env', { proxy_scope: 'al' }), /^usage: .*one of cluster, all.*Did you mean `all`/)
  t.match(check('purge-proxy-env', {}, 'proxy_mode=updat'), /^usage: `proxy_mode` of cp1 must be/)
  t.equal(check('purge-proxy-env', { proxy_mode: 'repair' }, 'proxy_mode=updat'), '', '-e wins')
  t.match(check('reboot-for-kernel', { drain_timeout: '5m' }), /^usage: .*a whole number, not "5m"/)
  t.match(check('reboot-for-kernel', { skip_checks: 'swap,modlues' }), /Did you mean `modules`/)
  t.match(check('reset-and-rejoin', { rejoin: 'flase' }), /^usage: .*true or false/)
  for (const sans of [undefined, '', []])
    t.match(check('add-cert-sans', { sans }), /^usage: .*needs the variable `sans`/)
  t.equal(check('add-cert-sans', {}, 'sans=api.example'), '')
  t.match(check('renew-certs', { after_return: join(dir, 'absent.yml') }), 'There is no task file')
  t.match(check('renew-certs', {}, `after_return=${dir}/broken.yml`), 'There is no module `debgu`')
  t.equal(check('renew-certs', { after_return: '' }, `after_return=${dir}/broken.yml`), '', 'a hook is turned off')
})

t.test('each command refuses', async (t) => {
  for (const [command, ...args] of [
    ['run', '-e', '@vars.yml'],
    ['drift', '-e', '{"proxy-mode": "update"}'],
    ['schedule', '--every', '1h', '-e', 'Proxy_Mode=update'],
  ]) {
    const { status, stdout, stderr } = await nodemend([command, 'purge-proxy-env', '-i', 'hosts.ini', ...args], {
      cwd: dir,
    })
    t.match([status, stdout + stderr], [4, /Did you mean `proxy_mode`/], command)
  }
})

t.test("a user's playbook and role declare theirs, and the inventory wins over a default", async (t) => {
  const run = (...args) => nodemend(['run', ...args, '-i', 'hosts.ini', '--json'], { cwd: dir })
  for (const file of ['site.yml', 'with-role.yml']) {
    const { events } = await run(file, '-e', 'size=1')
    const shown = events.filter(({ module }) => module === 'debug').map(({ host, result }) => `${host} ${result.msg}`)
    t.same(shown.sort(), ['one red', 'two blue'], file)
  }
  t.match(check(join(dir, 'site.yml'), { size: 'big' }), /^usage: `size` must be a whole number/)
  t.match(await run('with-role.yml'), { status: 1, stdout: /`size` is required/ })
})

t.test('a resume does not become a new run that would repeat too much', async (t) => {
  const record = { id: 'old', status: 'broken-off', hosts: ['cp1'], playbook: { path: 'site.yml' } }
  const why = (...args) => obstacleToFreshRun(record, given(...args))?.[0]
  t.equal(why('reset-and-rejoin', { again: 'false' }), undefined)
  t.match(why('reset-and-rejoin', { again: 'true' }), 'would repeat the nodes')
  t.match(why('roll-out', { tasks: 'a.yml' }), 'would repeat your tasks')
  t.match(why('renew-certs', {}, 'before_drain=a.yml'), 'would repeat your tasks')
  t.match(why('renew-certs', {}, '', { startAtTask: 'x' }), 'past its checks')
  t.match(why(join(dir, 'site.yml')), 'has been edited')
  t.match(obstacleToFreshRun({ ...record, status: 'ok' }, given('restart-control-plane'))?.[0], 'ended well')
})
