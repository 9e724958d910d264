<?xml version="1.0" encoding="UTF-8"?>
<quiz>
<question type="category"><category><text>$course$/top/{{ category }}</text></category></question>
{% for question in questions %}{{ question|safe }}{% endfor %}
</quiz>
