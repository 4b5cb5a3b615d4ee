"""What Claude Code adds to a conversation: instruction files, skills and notices."""

import re

from slimtui.i18n import N_
from slimtui.stores.logs.builder import INTRODUCTION, SKILL_LIST, SessionBuilder
from slimtui.stores.logs.entries import NewEntry
from slimtui.stores.logs.values import JsonObject, as_dict, as_dicts, as_text, text_blocks

_INSTRUCTIONS = {
    "agent_listing_delta": N_("list of subagent types"),
    "deferred_tools_delta": N_("list of deferred tools"),
    "mcp_instructions_delta": N_("instructions of MCP servers"),
    "environment": N_("environment"),
    "model": N_("environment"),
}
_FILE = re.compile(r"(?ms)^Contents of ([^\n]+?)(?: \([^\n]*\))?:$.*?(?=^Contents of [^\n]+:$|\Z)")
_DESCRIPTION = re.compile(r"(?m)^- (\S+?)(?:: .*|$)(?:\n(?!- |</system-reminder>).*)*\n?")
_INVOKED = re.compile(r"(?ms)^### Skill: (\S+)$.*?(?=^### Skill: |\Z)")
_SECTIONS = {
    "instructions": ("instructions", _FILE, INTRODUCTION),
    "skill_listing": ("skill_description", _DESCRIPTION, SKILL_LIST),
    "invoked_skills": ("skill", _INVOKED, INTRODUCTION),
}
_SKILL = re.compile(r"Base directory for this skill: .*?([^\\/\n]+)\n")


def attachment_entries(
    reader: SessionBuilder, row: JsonObject, attachment: JsonObject
) -> list[NewEntry]:
    kind = as_text(attachment.get("type"))
    if "rendered" in row:
        contents = [each.get("content") for each in as_dicts(row["rendered"])]
    else:
        # Earlier versions log only what an attachment was made from.
        content = attachment.get("content")
        sent = {
            "skill_listing": content,
            "nested_memory": as_dict(content).get("content"),
            "queued_command": attachment.get("prompt"),
        }
        contents = [sent.get(kind)]
    if kind in _SECTIONS:
        label, section, rest = _SECTIONS[kind]
        texts = (text for content in contents for text in text_blocks(content))
        return [entry for text in texts for entry in reader.sections(label, text, section, rest)]
    label, name = "injected", ""
    if kind in _INSTRUCTIONS or kind == "nested_memory":
        label, name = "instructions", _INSTRUCTIONS.get(kind) or as_text(attachment.get("path"))
    elif kind == "queued_command" and _is_typed(attachment):
        label = "prompt"
        reader.add_prompt()
    return [entry for content in contents for entry in reader.message(label, content, name)]


def loaded_skill(texts: list[str]) -> str:
    """The name of the skill whose text this is, if it is one's."""
    match = _SKILL.match(texts[0]) if texts else None
    return match[1] if match else ""


def _is_typed(queued: JsonObject) -> bool:
    """While the model was working."""
    origin = as_dict(queued.get("origin")).get("kind", "human")
    return queued.get("commandMode") == "prompt" and origin == "human" and not queued.get("isMeta")
