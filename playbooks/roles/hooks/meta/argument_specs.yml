argument_specs:
  before_drain:
    options:
      before_drain:
        type: path
        description: A file of tasks to run on each node before it is drained, or anything on it is restarted.
  after_return:
    options:
      after_return:
        type: path
        description: A file of tasks to run on each node once it works again, before any cordon is lifted.
