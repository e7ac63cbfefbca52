<View>
  <Header value="{{ task.question }}" size="3"/>
{% if task.instructions %}
  <Header value="{{ task.instructions }}" size="5"/>
{% endif %}
  <Text name="text" value="$text"/>
{% if task.multiple %}
  <Header value="Tick all that apply, or else one of the last two boxes alone." size="5"/>
{% endif %}
  <Choices name="label" toName="text" choice="{{ "multiple" if task.multiple else "single" }}"{% if task.multiple %} showInline="true"{% endif %} required="true">
{% for label in task.labels %}
    <Choice value="{{ label }}"/>
{% endfor %}
{% if task.multiple %}
    <Choice value="{{ none_of_these }}"/>
{% endif %}
    <Choice value="{{ cant_tell }}"/>
  </Choices>
{% for label, description in task.descriptions.items() %}
  <Header value="{{ label }}: {{ description }}" size="5"/>
{% endfor %}
{% for text, label in task.examples.items() %}
  <Header value="Example of {{ task.choices.split(label) | join(", ") or "none of these" }}: {{ text }}" size="5"/>
{% endfor %}
</View>
