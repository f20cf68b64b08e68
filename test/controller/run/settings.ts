// ansible.cfg, the fact cache, prompts and the order of hosts. These tasks need no host, so they run in this process.
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { targetOf } from '#controller/agents/pool.ts'
import { readSettings } from '#controller/cli/settings.ts'
import { onFileWarning } from '#controller/files/warnings.ts'
import { loadInventory } from '#controller/inventory/index.ts'
import { loadPlaybook } from '#controller/playbook/index.ts'
import { playDefaultsOf } from '#controller/run/executor/play-defaults.ts'
import { resumeRun, runPlaybook } from '#controller/run/playbook.ts'
import { findRun } from '#controller/store/history.ts'
import '../../../bin/register.ts'
import { scratch, snapshot } from '../../support/tree.ts'
import { project } from './support.ts'

const HOSTS = 'a\nb\nc\nd\ne\nf\n'
const play = (more) => ({ hosts: 'a', gather_facts: false, ...more })
const show = (msg) => ({ debug: { msg } })
const failUnlessFixed = { fail: {}, when: 'fixed is undefined' }

/** `answers` stand for a terminal. */
function site(t, config, files = {}) {
  const dir = scratch(t, { 'ansible.cfg': `[defaults]\ninventory = hosts\n${config}`, hosts: HOSTS, ...files })
  Object.assign(process.env, { ANSIBLE_CONFIG: dir, XDG_STATE_HOME: join(dir, 'state') })
  t.teardown(() => delete process.env.ANSIBLE_CONFIG)
  async function run(plays, { answers, resume, ...flags } = {}) {
    const [events, questions, warnings] = [[], [], []]
    const ask = answers && (async (question, { hidden }) => (questions.push([question, hidden]), answers.shift()))
    const io = {
      emit: (event) => events.push(event),
      ask,
      yes: true,
      verbosity: 0,
      interrupt: new AbortController().signal,
    }
    onFileWarning((message) => warnings.push(message))
    const record = resume && findRun(resume.events[0].run, 'resume')
    const { settings, config } = await readSettings(flags, io, record?.settings)
    writeFileSync(join(dir, 'site.yml'), JSON.stringify(plays, null, 1))
    const playbook = loadPlaybook(join(dir, 'site.yml'), config)
    const given = { playbook, inventory: loadInventory(settings.inventory), settings, io }
    const status = await (record ? resumeRun(record, given) : runPlaybook({ ...given, command: 'run' }))
    const of = (wanted) => events.filter(({ type }) => type === wanted)
    const shown = of('result').flatMap(({ module, result }) => (module === 'debug' ? [result.msg] : []))
    warnings.push(...of('warning').map(({ message }) => message))
    return { ...given, status, events, questions, warnings, shown, of }
  }
  return { dir, run }
}

// They share the environment.
t.test('in one process', async (t) => {
  t.test('the tasks of a role in a subfolder also answer to its last name alone', async (t) => {
    const { run } = site(t, '', {
      'roles/k8s/node/tasks/main.yml': JSON.stringify([
        show('early'),
        { name: 'Here', ...show('here'), changed_when: true, notify: 'node : Restart' },
      ]),
      'roles/k8s/node/handlers/main.yml': JSON.stringify([{ name: 'Restart', ...show('restarted') }]),
    })
    for (const startAtTask of ['k8s/node : Here', 'node : Here']) {
      const { shown, of } = await run([play({ roles: ['k8s/node'] })], { startAtTask })
      t.same(shown, ['here', 'restarted'])
      t.same(
        of('task').map(({ name }) => name),
        ['k8s/node : Here', 'k8s/node : Restart'],
      )
    }
  })

  t.test('connections follow ansible.cfg, and what cannot be followed is named', async (t) => {
    const config = `host_key_checking = False
remote_port = 2200
timeout = 300
precedence = groups_inventory
fact_caching = redis
callbacks_enabled = profile_tasks
strategy = mitogen_free
[ssh_connection]
pipelining = True
ssh_args = -C -o ControlMaster=auto -o ConnectionAttempts=100 -o UserKnownHostsFile=/dev/null -tt -F gone -J "a@b"
[privilege_escalation]
become_flags = -i
become_exe = /opt/sudo
become_ask_pass = True`
    const { settings, warnings, shown } = await site(t, config).run([play({ tasks: [show('{{ ansible_timeout }}')] })])
    t.same(shown, [300])
    t.match(warnings, [
      /precedence is passed over[^]*cfg:6/,
      /ssh_args, in part,.*`-tt`[^]*cfg:12/,
      /gone does not exist/,
      /become_flags.*starts no shell/,
      /fact_caching.*`redis`/,
    ])
    t.equal(warnings.length, 5)
    const target = (variables) => targetOf('a', { get: (name) => variables[name] }, settings)
    t.same(target({}).options, [
      ['compression', 'yes'],
      ['controlmaster', 'auto'],
      ['userknownhostsfile', '/dev/null ~/.ssh/known_hosts ~/.ssh/known_hosts2'],
      ['proxyjump', 'a@b'],
      ['port', '2200'],
      ['stricthostkeychecking', 'accept-new'],
    ])
    t.same(target({}).sudo, ['/opt/sudo'])
    const own = { ansible_ssh_port: 22, ansible_ssh_args: '-4', ansible_host_key_checking: true }
    t.same(target(own).options.flat(), ['addressfamily', 'inet', 'port', '22'], "a host's variables win")
    t.has(settings.plays, { strategy: 'free', patience: { ansible_timeout: '300', ansible_ssh_retries: '99' } })
    const playbook = loadPlaybook('restart-control-plane')
    for (const each of playbook.plays) t.strictSame(playDefaultsOf({ playbook, settings }, each), {}, 'not in a repair')
  })

  t.test('plays follow ansible.cfg', async (t) => {
    const config = 'gathering = explicit\nany_errors_fatal = yes\nprivate_role_vars = 1\nansible_managed = Hands off'
    const { run } = site(t, config, { 'roles/quiet/defaults/main.yml': 'own: 1' })
    const tasks = [show('{{ own is defined }} {{ ansible_managed }}'), { fail: {}, when: "inventory_hostname == 'a'" }]
    const { shown } = await run([{ hosts: 'a,b', roles: ['quiet'], tasks: [...tasks, show('too late')] }])
    t.same(shown, ['False Hands off', 'False Hands off'])
  })

  t.test('the fact cache', async (t) => {
    const config = 'fact_caching = jsonfile\nfact_caching_connection = cache\nfact_caching_timeout = 60'
    const { dir, run } = site(t, config, { 'cache/s1_b': '{"kept": "by Ansible"}' })
    const keep = (facts) => ({ set_fact: { ...facts, cacheable: true } })
    const facts = { kept: "{{ '{' }}{ 1 }}", db_password: 'hunter-22', ansible_host: 'elsewhere', kubeadm_node: 1 }
    await run([play({ hosts: 'b', tasks: [keep(facts), { set_fact: { passing: 1 } }] })])
    const [folder] = readdirSync(join(dir, 'cache')).filter((name) => name !== 's1_b')
    const file = join(dir, 'cache', folder, 'b.json')
    const stored = JSON.parse(readFileSync(file, 'utf8'))
    t.strictSame([stored.format, stored.facts, statSync(file).mode & 0o777], [1, { kept: '{{ 1 }}' }, 0o600])

    const look = [
      play({ tasks: [show("{{ hostvars.b.kept | default('none') }} {{ hostvars.b.ansible_host is defined }}")] }),
    ]
    const seen = async (changes, flags?) => {
      writeFileSync(file, JSON.stringify({ ...stored, ...changes }))
      const { shown, warnings } = await run(look, flags)
      return [...shown, ...warnings].join(' ')
    }
    t.equal(await seen({ facts: { ...stored.facts, ansible_host: 'planted' } }), '{{ 1 }} False')
    t.equal(await seen({ written: Date.now() - 61_000 }), 'none False', 'expired')
    t.equal(await seen({ address: '192.0.2.1' }), 'none False', "another cluster's host")
    t.equal(await seen({}, { flushCache: true }), 'none False')
    t.match(await seen({ format: 2 }), /^none False The fact cache is passed over: it has format 2/)
    chmodSync(join(file, '..'), 0o777)
    t.match(await seen({}), /^none False .*not a folder that you alone can use/)
    chmodSync(join(file, '..'), 0o700)

    const later = [play({ hosts: 'b', tasks: [show('{{ kept }}'), keep({ kept: 'new' }), failUnlessFixed] })]
    const resume = await run(later)
    t.same((await run(later, { resume, extraVars: ['fixed=1'] })).shown, ['{{ 1 }}'], 'a resume has the first facts')
    await run([play({ hosts: 'b', tasks: [{ meta: 'clear_facts' }] })])
    t.same(readdirSync(join(dir, 'cache'), { recursive: true }).sort(), [folder, 's1_b'])
  })

  t.test('prompts are asked once, and private answers are not stored', async (t) => {
    const { dir, run } = site(t, '')
    const vars_prompt = [
      { name: 'target', prompt: 'Where?', private: false, default: 'a' },
      { name: 'phrase', confirm: true, unsafe: true },
      { name: 'given', private: false },
    ]
    const tasks = [
      show('{{ phrase | length }} {{ phrase }} {{ given }}'),
      { ...failUnlessFixed, when: ["inventory_hostname == 'c'", 'fixed is undefined'] },
    ]
    const plays = [play({ tasks: [{ confirm: {} }] }), play({ hosts: '{{ target }}', serial: 1, vars_prompt, tasks })]
    const secret = 'open {{ sesame'
    const resume = await run(plays, { answers: ['b,c', secret, 'slip', secret, secret], extraVars: ['given=1'] })
    t.same(resume.questions.slice(0, 3), [
      ['Where? [a]:', false],
      ['phrase:', true],
      ['confirm phrase:', true],
    ])
    t.same([resume.questions.length, resume.shown], [5, ['14 ******** 1', '14 ******** 1']])
    t.notMatch(JSON.stringify(snapshot(join(dir, 'state'))), 'sesame')
    t.match((await run(plays, { resume })).of('error'), [{ error: { message: /`phrase` was a secret/ } }])
    const resumed = await run(plays, { resume, answers: [secret, secret], extraVars: ['fixed=1'] })
    t.same([resumed.status, resumed.questions.length, resumed.of('play').at(-1).hosts], [0, 2, ['c']])
  })

  t.test('a resume gets the same shuffle, and free hosts are reported task by task', async (t) => {
    const { run } = site(t, '')
    const plays = [
      play({ hosts: 'all', order: 'shuffle', serial: 1, tasks: [show('{{ inventory_hostname }}')] }),
      play({ tasks: [failUnlessFixed] }),
    ]
    const resume = await run(plays)
    t.same((await run(plays, { resume })).shown, resume.shown)
    const others = [await run(plays), await run(plays), await run(plays)]
    t.ok(others.some(({ shown }) => String(shown) !== String(resume.shown)))

    const tasks = [show('1'), show('2')]
    const { events } = await run([play({ hosts: 'a,b', strategy: 'free', tasks })])
    const told = events.flatMap(({ type, hosts, host }) => ({ task: [String(hosts)], result: [host] })[type] ?? [])
    t.same(told, ['a,b', 'a', 'b', 'a,b', 'a', 'b'])
    const asking = await run([play({ hosts: 'a,b', strategy: 'free', tasks: [{ confirm: {} }] })])
    t.match([asking.status, asking.warnings], [0, [/keep in step/]])
  })
})

t.test('smart gathering asks a host once', async (t) => {
  const tasks = [show('{{ ansible_facts.hostname }} {{ ansible_hostname is defined }}')]
  const { cli, write, read } = await project(t, { tasks: [], folders: { a: { 'etc/hostname': 'first\n' } } })
  const config =
    'gathering = smart\ninject_facts_as_vars = no\nfact_caching = jsonfile\nfact_caching_connection = cache\n'
  write({
    'ansible.cfg': read('ansible.cfg') + config,
    'site.yml': JSON.stringify([{ hosts: 'a' }, { hosts: 'a', tasks }]),
  })
  const results = async () =>
    (await cli('run site.yml')).events.flatMap(({ type, module, result }) =>
      type === 'result' ? (result.msg ?? module) : [],
    )
  t.same(await results(), ['setup', 'first False'])
  t.same(await results(), ['first False'])
})
