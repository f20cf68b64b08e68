import { defineSpec, flag, mapping, optional, required, text, type Spec } from '#protocol/spec.ts'

const file = required(text, 'The task file, relative to the file or role that names it.')
const apply = optional(mapping, 'Keywords, such as `tags` or `become`, for the tasks that are brought in.')
const roleArgs = {
  name: required(text, "The role's name or path.", ['role']),
  tasks_from: optional(text, 'The file in its tasks/ folder, instead of main.'),
  vars_from: optional(text, 'The file in its vars/ folder, instead of main.'),
  defaults_from: optional(text, 'The file in its defaults/ folder, instead of main.'),
  handlers_from: optional(text, 'The file in its handlers/ folder, instead of main.'),
  allow_duplicates: optional(flag, 'Set to false to skip the role where it has run with the same parameters.'),
  rolespec_validate: optional(flag, "Set to false to leave out the task that checks the role's argument spec."),
  public: optional(flag, "Whether the play's other tasks see its variables. True for an import, else false."),
}

/** What the result of any include is reported as. */
export const INCLUDE: Spec = { name: 'include', about: '', args: {}, sets: 'file', drift: 'nothing' }

/** Written like modules, but carried out by the loader. */
export const INCLUSION_SPECS: Spec[] = [
  defineSpec({
    name: 'import_tasks',
    about: "Puts a file's tasks here at load. Each of them inherits the import's keywords.",
    args: { file },
    freeForm: 'file',
  }),
  defineSpec({
    name: 'include_tasks',
    about: "Runs a file's tasks, chosen when the task is reached. It can loop, and its `when` and tags are its own.",
    args: { file, apply },
    freeForm: 'file',
  }),
  defineSpec({
    name: 'preview_tasks',
    about:
      "Takes a file's tasks and their handlers through a check that shows nothing, and sets the fact `tasks_preview`.",
    args: { file },
    freeForm: 'file',
    returns: {
      'tasks_preview.would_change': 'Whether they would change something, or a check cannot tell.',
      'tasks_preview.error': 'Why they would fail, if that is certain.',
    },
  }),
  defineSpec({
    name: 'import_role',
    about: "Puts a role's tasks here at load. Each of them inherits the import's keywords.",
    args: roleArgs,
  }),
  defineSpec({
    name: 'include_role',
    about: 'Runs a role, chosen when the task is reached. It can loop, and its `when` and tags are its own.',
    args: { ...roleArgs, apply },
  }),
]
