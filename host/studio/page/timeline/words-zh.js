// This folder's texts in Chinese, by their English.

export default {
  "A film can last one hour at most.": "影片最长为一小时。",
  "A scene cannot be shorter than its overlap with the next one.": "场景不能短于它与下一场景重叠的时长。",
  "A script sets its timing, so it cannot be dragged.": "它的时间由脚本设定，无法拖动。",
  "and {count} more": "还有 {count} 处",
  "Ask the agent to mend it": "请智能体修正",
  "Film length": "影片时长",
  Frame: "帧",
  "I changed the timing. Please make these lines follow it.": "我调整了时间，请让这几行也随之调整。",
  "its animation did not follow": "动画未能跟随",
  "its file ends too soon": "素材不够长",
  "its sound may now be out of step": "声音可能不再同步",
  "no room is left for it, so it is hidden": "已放不下，因此被隐藏",
  Ripple: "波纹",
  "Ripple: what comes later follows a scene's length. Hold Shift for the opposite.":
    "波纹编辑：场景时长改变时，后面的内容随之移动。按住 Shift 可临时切换。",
  s: "秒",
  Snap: "吸附",
  "Snap to other clips and the playhead. Hold Alt for the opposite.": "吸附到其他片段和播放头。按住 Alt 可临时切换。",
  "Some times in this film are only known while it plays. Ask the agent to make this change.":
    "这部影片的部分时间只有播放时才能确定，请让智能体来修改。",
  "That clip is no longer in the film.": "该片段已不在影片中。",
  "That time is out of range.": "该时间超出了范围。",
  "“{name}” was retimed, but not everything could follow": "已调整“{name}”的时间，但有些内容未能跟随",
};
