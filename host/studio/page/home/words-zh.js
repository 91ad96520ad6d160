// This folder's texts in Chinese, by their English.

export default {
  Create: "创建",
  "New project": "新建项目",
  "No projects yet": "还没有项目",
  "Nothing matches": "没有匹配的结果",
  "Open now": "已打开",
  Projects: "项目",
  "Reference video": "参考视频",
  Search: "搜索",
  "Show more": "显示更多",
  "Start from a template below, or ask your agent to make a film.": "从下面的模板开始，或让智能体做一部影片。",
  Templates: "模板",
  Title: "标题",
  "Try another word.": "换个关键词试试。",
  "What is the film for?": "这部影片用来做什么？",
  "Your agent reads this.": "智能体会阅读这段说明。",
};
