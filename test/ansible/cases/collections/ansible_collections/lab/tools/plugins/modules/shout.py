from ansible.module_utils.basic import AnsibleModule
from ansible_collections.lab.tools.plugins.module_utils.former import MARK

from ..module_utils.deep import voice

module = AnsibleModule(argument_spec=dict(text=dict(required=True)))
module.exit_json(changed=False, text=voice.loud(module.params['text']) + MARK)
