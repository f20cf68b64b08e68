// A JSON Schema for editors. Almost any value may be a template, so it checks names and structure, and leaves values to the loader.
import { COLLECTIONS } from '#controller/playbook/find-module.ts'
import { argumentFacts } from '#controller/playbook/describe.ts'
import { KEYWORDS, LOOP_CONTROLS } from '#controller/playbook/keywords.ts'
import { SPECS } from '#controller/playbook/modules.ts'

const TASK_LISTS = ['pre_tasks', 'tasks', 'post_tasks', 'handlers', 'block', 'rescue', 'always']
const QUALIFIED = `^(${COLLECTIONS.join('|').replaceAll('.', '\\.')})\\.`

export function playbookSchema() {
  const modules = [...SPECS]
  const specs = [...new Set(SPECS.values())]
  const task = mappingOf([...KEYWORDS.task, ...KEYWORDS.block])
  for (const [name, spec] of modules) task.properties[name] = refTo(spec.name)
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'nodemend playbook',
    type: 'array',
    items: { anyOf: [refTo('play'), refTo('import_playbook')] },
    definitions: {
      play: { ...mappingOf(KEYWORDS.play), required: ['hosts'] },
      import_playbook: {
        ...mappingOf(KEYWORDS.importPlaybook),
        patternProperties: { [`${QUALIFIED}import_playbook$`]: { type: 'string' } },
      },
      tasks: { type: ['array', 'null'], items: refTo('task') },
      task: {
        ...task,
        patternProperties: Object.fromEntries(
          modules.map(([name, spec]) => [`${QUALIFIED}${name}$`, refTo(spec.name)]),
        ),
      },
      ...Object.fromEntries(specs.map((spec) => [spec.name, moduleSchema(spec)])),
    },
  }
}

function mappingOf(keywords) {
  const properties = Object.fromEntries(keywords.map((keyword) => [keyword, keywordSchema(keyword)]))
  return { type: 'object', properties, additionalProperties: false }
}

function keywordSchema(keyword) {
  if (TASK_LISTS.includes(keyword)) return refTo('tasks')
  return keyword === 'loop_control' ? mappingOf(LOOP_CONTROLS) : {}
}

function moduleSchema({ about, args, open }) {
  const properties = Object.entries(args).flatMap(([name, arg]) => [
    [name, { description: `${arg.about} (${argumentFacts(arg)})` }],
    ...arg.aliases.map((alias) => [alias, { description: `The same as \`${name}\`.` }]),
  ])
  return { description: about, properties: Object.fromEntries(properties), additionalProperties: Boolean(open) }
}

function refTo(name) {
  return { $ref: `#/definitions/${name}` }
}
