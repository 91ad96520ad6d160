// This folder's texts in Chinese, by their English.

export default {
  "A later edit put the earlier value back.": "之后的一次编辑恢复了原来的值。",
  "Apply again": "重新应用",
  "Ask the agent to turn a text, colour or number into a variable. You can then change it here.":
    "请智能体把文字、颜色或数字设为变量，之后就能在这里修改。",
  "Back to v{number}": "已回到 v{number}",
  Created: "创建",
  Current: "当前",
  Edited: "编辑",
  "Edited on disk": "直接修改文件",
  "Enter a number.": "请输入数字。",
  Imported: "导入",
  "Missing or damaged: {paths}": "缺失或损坏：{paths}",
  "No variables": "没有变量",
  "Not saved": "未保存",
  "Nothing is saved while the film fails to load. Your change is kept here.":
    "影片加载失败时不会保存任何内容。你的修改保留在这里。",
  "Nothing was restored": "未恢复任何内容",
  Recovered: "故障恢复",
  Restore: "恢复",
  "Restore v{number}": "恢复到 v{number}",
  Restored: "恢复",
  "Show older versions": "显示更早的版本",
  "Someone else changed the film first. Look at it, then try again.": "影片已先被他人修改。请查看后重试。",
  "Someone else changed the film first. Their change stands, and yours is kept here.":
    "影片已先被他人修改。对方的修改不变，你的修改保留在这里。",
  "That version cannot be restored": "无法恢复该版本",
  "The film is already like that.": "影片已经是这个样子。",
  "The project is unchanged. The stored copies of these files are missing or damaged:":
    "项目未作任何改动。以下文件的存档缺失或已损坏：",
  "There is nothing to undo.": "没有可撤销的修改。",
  "This is not bound to a variable. Press C to ask the agent to change it.": "这里没有绑定变量。按 C 请智能体修改。",
  "This scene sets its own value. Press C to ask the agent to change it.":
    "该场景单独设置了这个值。按 C 请智能体修改。",
  "Your change to “{label}” was undone": "你对“{label}”的修改被改回了",
  "“{label}” was not saved": "“{label}”未保存",
};
