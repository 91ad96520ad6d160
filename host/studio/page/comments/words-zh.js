// This folder's texts in Chinese, by their English.

export default {
  Agent: "智能体",
  "Comment {number}": "评论 {number}",
  Copy: "复制",
  Done: "已完成",
  "Keep it": "保留",
  "New comment": "新评论",
  "No agent has picked this up yet. Give yours this:": "还没有智能体接手。把这段话发给你的智能体：",
  "No comments yet": "还没有评论",
  "Not right yet? Reply to reopen": "还不满意？回复即可重新打开",
  "Not sent": "未发送",
  "Nothing is unsent.": "没有未发送的内容。",
  "Press C, click what is wrong and write a line. The agent gets the time, the element and its source line.":
    "按 C，点击有问题的地方，写一句话。智能体会收到时间、元素和源码行号。",
  Reopen: "重新打开",
  Send: "发送",
  "The comment was not cancelled": "未能取消评论",
  "The comment was not sent": "评论未发送",
  "The reply was not sent": "回复未发送",
  "This element is no longer in {file}.": "{file} 中已没有这个元素。",
  "This frame": "当前画面",
  "Try again": "重试",
  "Wait for my comments with motion_get_project (projectId {id}, waitSeconds 45) and answer them.":
    "请用 motion_get_project（projectId {id}，waitSeconds 45）等待并处理我的评论。",
  Waiting: "等待中",
  "What should change?": "想改什么？",
  "Whole film": "整部影片",
  Working: "处理中",
  You: "你",
};
