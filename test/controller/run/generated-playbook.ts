// A play whose hosts read and change the same few files, so that what one host does shows in the results of another.
import { picker } from '#controller/template/values/random.ts'

export const HOSTS = ['a', 'b', 'c']
const FILES = ['f0', 'f1', 'f2']
const TASKS = 30

export function generatePlaybook(seed: string) {
  const pick = picker(seed)
  const oneOf = (choices) => choices[pick(choices.length)]
  const sometimes = (odds, keywords) => (pick(odds) === 0 ? keywords() : {})
  const path = () => `{{ dir }}/${oneOf(FILES)}`
  const word = () => oneOf(['x', 'y', '{{ fact | default("x") }}', '{{ seen.changed | default("y") }}'])
  const isHost = () => `inventory_hostname == '${oneOf(HOSTS)}'`

  const reads = [
    () => ({ stat: { path: path() } }),
    () => ({ slurp: { src: path() }, ignore_errors: true }),
    () => ({ stat: { path: '{{ dir }}/{{ item }}' }, loop: FILES }),
    () => ({ file: { path: '{{ dir }}', state: 'directory' } }),
    () => ({ command: { cmd: `touch ${path()}`, creates: '{{ dir }}' } }),
  ]
  const changes = [
    () => ({ copy: { dest: path(), content: `${word()}\n` } }),
    () => ({ template: { dest: path(), src: 'seen.j2' } }),
    () => ({ lineinfile: { path: path(), line: word(), create: true, state: oneOf(['present', 'absent']) } }),
    () => ({ lineinfile: { path: path(), line: '{{ item }}', create: true }, loop: ['x', 'y', 'x'] }),
    () => ({ file: { path: path(), state: 'absent' } }),
    () => ({ shell: `echo ${word()} >> ${path()}`, changed_when: pick(2) === 0 }),
    () => ({ shell: `echo forced >> ${path()}`, check_mode: false }),
    () => ({ debug: { msg: `{{ lookup('pipe', 'echo piped >> ' ~ dir ~ '/${oneOf(FILES)}') }}` } }),
  ]
  const conditions = [isHost, () => 'seen is defined and seen is changed', () => "hostvars.b.fact | default('') == 'y'"]

  let made = 0
  function task(depth = 0) {
    const name = `task ${++made}`
    const kind = pick(12)
    if (kind === 0 && depth < 2) {
      const some = () => Array.from({ length: 1 + pick(3) }, () => task(depth + 1))
      const failing = { name: `${name} may fail`, slurp: { src: path() } }
      return { block: [...some(), failing, ...some()], rescue: some(), ...sometimes(2, () => ({ always: some() })) }
    }
    if (kind === 1) return { name, set_fact: { fact: oneOf(['x', 'y']) }, when: isHost() }
    if (kind === 2 && pick(3) === 0) return { name, meta: 'flush_handlers' }
    // Most changes are those of one host, which the others skip and read past.
    const work = kind < 6 ? { ...oneOf(changes)(), when: pick(4) > 0 ? isHost() : true } : oneOf(reads)()
    return {
      name,
      ...work,
      ...sometimes(4, () => ({ register: 'seen' })),
      ...sometimes(4, () => ({ notify: 'note' })),
      ...sometimes(8, () => ({ when: oneOf(conditions)() })),
      ...sometimes(10, () => ({ delegate_to: oneOf(HOSTS) })),
      ...sometimes(20, () => ({ run_once: true })),
      ...sometimes(20, () => ({ check_mode: true })),
    }
  }

  const tasks = []
  for (let left = TASKS; left > 0; left = TASKS - made) tasks.push(task())
  const handlers = [{ name: 'note', lineinfile: { path: path(), line: '{{ inventory_hostname }}', create: true } }]
  return { play: { tasks, handlers, post_tasks: [task()] }, files: { f0: 'x\n', f1: 'y\n' } }
}
